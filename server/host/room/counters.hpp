#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "server/host/room/address_limit.hpp"

namespace tickflock::host {

/// Everything that the server turns away, slows or drops. A fixed list, so no client can add a metric's label.
enum class Refusal : std::uint8_t {
  server_full,
  room_full,
  too_many_rooms,
  stopping,
  version,
  denied,
  no_room,
  session_gone,
  bad_message,
  message_size,
  queued_bytes,
  command_rate,
  invalid_command,
  game_rule,
  entities,
  junk,
  inbox_full,
  handshake_queue,
  pending_handshakes,
  handshake_time,
  handshake_failed,
  connections,
  http_headers,
  http_time,
  admin_access,
  open_files,
  address_clients,
  address_rooms,
  address_connections,
  room_locked,
  bad_options,
  second_login,
  game_check,
};

inline constexpr std::array<std::string_view, static_cast<std::size_t>(Refusal::game_check) + 1> refusal_names{
    "server_full",
    "room_full",
    "too_many_rooms",
    "stopping",
    "version",
    "denied",
    "no_room",
    "session_gone",
    "bad_message",
    "message_size",
    "queued_bytes",
    "command_rate",
    "invalid_command",
    "game_rule",
    "entities",
    "junk",
    "inbox_full",
    "handshake_queue",
    "pending_handshakes",
    "handshake_time",
    "handshake_failed",
    "connections",
    "http_headers",
    "http_time",
    "admin_access",
    "open_files",
    "address_clients",
    "address_rooms",
    "address_connections",
    "room_locked",
    "bad_options",
    "second_login",
    "game_check",
};

/// In the order of JobEnded::Outcome.
inline constexpr std::array<std::string_view, 4> job_outcome_names{"done", "failed", "timed_out", "interrupted"};

/// Shared by all of a server's threads.
struct Counters {
  explicit Counters(std::size_t max_sessions_per_address = 0) : sessions_by_address(max_sessions_per_address) {}

  void count(Refusal refusal) {
    refusals.at(static_cast<std::size_t>(refusal)).fetch_add(1, std::memory_order_relaxed);
  }
  [[nodiscard]] std::uint64_t of(Refusal refusal) const { return refusals.at(static_cast<std::size_t>(refusal)); }

  void note_storage_error(bool had_one, bool has_one) { storage_errors += (has_one ? 1 : 0) - (had_one ? 1 : 0); }

  /// Those waiting to be resumed too.
  std::atomic<std::size_t> sessions = 0;
  /// Not those of players who only come from another room.
  std::atomic<std::uint64_t> sessions_begun = 0;
  AddressLimit sessions_by_address;
  std::atomic<std::uint64_t> saves = 0, late_saves = 0, save_failures = 0, recording_failures = 0;
  std::atomic<std::uint64_t> saved_bytes = 0, rerun_failures = 0;
  /// The rooms whose save the disk has not kept up with.
  std::atomic<int> saves_behind = 0;
  /// The rooms whose last save failed, and one more while the folder itself is wrong.
  std::atomic<int> storage_errors = 0;
  /// How long the disk has kept a thread waiting; 0 unless that is too long.
  std::atomic<double> disk_stall_seconds = 0;
  std::array<std::atomic<std::uint64_t>, refusal_names.size()> refusals{};
  std::atomic<std::size_t> jobs_under_way = 0;
  std::array<std::atomic<std::uint64_t>, job_outcome_names.size()> jobs_ended{};
};

/// The inputs of one room, or one connection.
struct InputCounts {
  void operator+=(const InputCounts& other) {
    due += other.due;
    missed += other.missed;
    ticks_waited += other.ticks_waited;
  }

  /// One is due in each tick from each client that sends them. It is missed if the tick runs without it.
  std::uint64_t due = 0, missed = 0;
  /// By all that were in time, between their arrival and their tick.
  double ticks_waited = 0;
};

/// What passed through one room, or one connection.
struct Traffic {
  void operator+=(const Traffic& other) {
    bytes_sent += other.bytes_sent;
    packets_sent += other.packets_sent;
    bytes_received += other.bytes_received;
    packets_received += other.packets_received;
    throttled_ticks += other.throttled_ticks;
  }

  std::uint64_t bytes_sent = 0, packets_sent = 0, bytes_received = 0, packets_received = 0;
  /// Ticks in which a client had more to be sent than its budget allowed.
  std::uint64_t throttled_ticks = 0;
};

}  // namespace tickflock::host
