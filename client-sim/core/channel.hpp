#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <tickflock/connection.hpp>
#include <utility>
#include <vector>

#include "protocol/wire/constants.hpp"
#include "protocol/wire/messages.hpp"
#include "protocol/wire/stream.hpp"

namespace tickflock::client {

/// What belongs to one connection and starts afresh with the next: sequence numbers and streams.
class Channel {
 public:
  explicit Channel(Time now) : last_heard_(now) {}

  /// Notes a packet and takes in its part of the stream. Gives its place among the last 64, unless it is a repeat.
  std::optional<unsigned> receive(const wire::ServerPacket& packet, Time arrival);
  /// The state in the packet at that place was applied. Returns whether the replica now holds all of its tick.
  bool mark_applied(unsigned place, std::uint16_t parts);
  void begin_tick() { last_part_ = 0; }

  [[nodiscard]] bool ack_is_urgent() const { return unacknowledged_ >= protocol::max_packets_between_acks; }
  [[nodiscard]] bool has_news(Time now) const;
  void hurry() { hurried_ = true; }
  /// Sends `join`, in parts if it is too long for a packet. Returns how many bytes that was.
  std::size_t send_join(flatbuffers::FlatBufferBuilder& builder, Time now) const;
  /// Sends the acknowledgements, and whatever of the stream is due. Returns how many bytes that was.
  std::size_t send(flatbuffers::FlatBufferBuilder& builder, bool wants_checksum, Time now);

  /// The handshake's round trips do not count against the wait for the first packet.
  void note_open(Time now) {
    if (!std::exchange(open_, true)) last_heard_ = now;
  }
  [[nodiscard]] bool heard() const { return received_count_ != 0; }
  [[nodiscard]] Time last_heard() const { return last_heard_; }
  /// How many packets were skipped by the newest.
  [[nodiscard]] std::uint64_t last_gap() const { return last_gap_; }

  std::unique_ptr<Connection> connection;
  protocol::StreamSender outgoing;
  protocol::StreamReceiver incoming{protocol::max_server_message_bytes};
  bool welcomed = false;
  /// Written once, since the parts of two different ones would not fit together.
  std::vector<std::uint8_t> join;
  Time join_sent;

 private:
  std::uint64_t newest_ = 0, received_ = 0, applied_ = 0, received_count_ = 0, last_gap_ = 0;
  /// The packet that ends the replica's tick, if it has come, and how many the tick has.
  std::uint64_t last_part_ = 0, parts_ = 0;
  /// The newest packet that has left the window without being applied.
  std::uint64_t last_missed_ = 0;
  std::uint32_t unacknowledged_ = 0;
  bool hurried_ = false, open_ = false;
  Time last_heard_, newest_arrival_, last_sent_;
};

}  // namespace tickflock::client
