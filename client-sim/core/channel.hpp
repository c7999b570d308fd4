#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <tickflock/connection.hpp>
#include <vector>

#include "client-sim/core/packet_window.hpp"
#include "protocol/wire/constants.hpp"
#include "protocol/wire/messages.hpp"
#include "protocol/wire/stream.hpp"

namespace tickflock::client {

/// One connection, with all that starts afresh on the next: its packets, acknowledgements and streams.
class Channel {
 public:
  struct Inputs {
    Bytes bytes;
    Tick newest = 0;
    bool predicts = false;
  };

  Channel(std::unique_ptr<Connection> dialled, Time now) : connection(std::move(dialled)), last_heard_(now) {}

  void note_open(Time now);
  /// What it has waited too long for; null while all is well.
  [[nodiscard]] const char* overdue(Time now) const;

  /// Notes a packet and takes in its part of the stream. Gives its place in the window, unless it is a repeat.
  std::optional<unsigned> receive(const wire::ServerPacket& packet, Time arrival);

  [[nodiscard]] bool ack_is_urgent() const { return unacknowledged_ >= protocol::max_packets_between_acks; }
  [[nodiscard]] bool has_news(Time now) const;
  /// Makes the stream go back if the server has not answered for this long.
  void resend_after(Duration timeout, Time now);
  /// Makes the next update send a packet.
  void hurry() { hurried_ = true; }
  /// Sends `join`, in parts if it is too long for a packet. Returns how many bytes that was.
  std::size_t send_join(flatbuffers::FlatBufferBuilder& builder, Time now);
  /// Sends the acknowledgements, any inputs, and whatever of the stream is due. Returns how many bytes that was.
  std::size_t send(flatbuffers::FlatBufferBuilder& builder, bool wants_checksum, Inputs inputs, Time now);
  /// Asks whether these entities are gone, if there are any. Returns how many bytes that was.
  std::size_t ask(flatbuffers::FlatBufferBuilder& builder, const std::vector<std::uint64_t>& missing,
                  bool wants_checksum, Time now) const;

  [[nodiscard]] bool heard() const { return window.count() != 0; }
  [[nodiscard]] bool welcomed() const { return version != 0; }
  [[nodiscard]] Time join_sent() const { return join_sent_; }

  std::unique_ptr<Connection> connection;
  PacketWindow window;
  protocol::StreamSender outgoing;
  protocol::StreamReceiver incoming{protocol::max_server_message_bytes};
  /// Of the protocol, as the welcome settled it; 0 until then.
  std::uint16_t version = 0;
  /// Written once, since the parts of two different ones would not fit together.
  std::vector<std::uint8_t> join;
  /// When the incoming stream last got further.
  Time stream_progress;
  Time next_question;
  /// What the outgoing stream has been given.
  bool has_newest_view = false, has_leave = false;
  /// It follows lines and holds a whole tick, so acknowledgements can wait.
  bool is_calm = false;

 private:
  /// What FlatBuffers can add around the stream's bytes.
  static constexpr std::size_t header_bytes = 96;
  /// And around the inputs.
  static constexpr std::size_t input_header_bytes = 32;

  std::size_t segment_bytes_ = protocol::max_packet_bytes - header_bytes;
  std::uint32_t unacknowledged_ = 0, newest_tick_ = 0;
  bool hurried_ = false, open_ = false;
  Time last_heard_, newest_arrival_, last_sent_, join_sent_;
  /// Until then the path counts as one that loses packets.
  Time lossy_until_;
};

}  // namespace tickflock::client
