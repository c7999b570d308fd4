#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

// What both ends must agree on. docs/protocol.md gives the reasons.
namespace tickflock::protocol {

using namespace std::chrono_literals;

/// The newest that this build speaks. Each connection settles on the lower of its two ends' newest.
inline constexpr std::uint16_t version = 2;
inline constexpr std::uint16_t oldest_version = 1;
inline constexpr std::uint16_t default_port = 7777;
/// The highest that a server allows.
inline constexpr unsigned max_tick_rate = 240;

inline constexpr std::size_t max_datagram_bytes = 1200;
/// A DTLS 1.2 record with AES-GCM: header 13, nonce 8, tag 16.
inline constexpr std::size_t dtls_overhead_bytes = 37;
inline constexpr std::size_t max_packet_bytes = max_datagram_bytes - dtls_overhead_bytes;

inline constexpr std::size_t stream_window_bytes = std::size_t{32} * 1024;
inline constexpr std::size_t max_notice_bytes = std::size_t{1024} * 1024;
/// The block of the largest entity, with a little to spare. Version 1 has nothing longer than a notice.
inline constexpr std::size_t max_server_message_bytes = std::size_t{17} * 1024 * 1024;

inline constexpr std::size_t min_secret_bytes = 16;
inline constexpr std::size_t max_secret_bytes = 64;
inline constexpr std::size_t max_token_bytes = 4096;
/// A first packet that a long token makes too large is sent in parts of this size.
inline constexpr std::size_t join_part_bytes = 1024;
inline constexpr std::size_t max_join_bytes = 8 * join_part_bytes;
inline constexpr std::size_t max_reason_bytes = 512;
/// The names and values of a join's room options, and likewise of its join options.
inline constexpr std::size_t max_options_bytes = 1024;
inline constexpr std::size_t max_options = 32;
inline constexpr std::size_t max_party_bytes = 64;
inline constexpr unsigned max_party_size = 64;
inline constexpr std::size_t max_room_list_parts = 16;

inline constexpr std::uint32_t seats_per_chunk = 64;
inline constexpr std::uint32_t max_chunks_per_client = 1U << 20U;
inline constexpr std::uint32_t max_symbols = 4096;
/// So few that the question and its answer fit a small packet.
inline constexpr std::size_t max_missing_per_packet = 48;

inline constexpr auto keep_alive_interval = 500ms;
/// On a connection that follows lines, while any in view moves.
inline constexpr auto heartbeat_interval = 200ms;
inline constexpr auto ack_interval = 100ms;
/// On such a connection, while all is well. The server repeats little, so it has no use for more.
inline constexpr auto calm_ack_interval = 400ms;
/// An acknowledgement covers 64 packets, so one every 24 survives the loss of the one before.
inline constexpr std::uint32_t max_packets_between_acks = 24;
inline constexpr auto connection_timeout = 5s;

}  // namespace tickflock::protocol
