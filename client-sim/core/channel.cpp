#include "client-sim/core/channel.hpp"

#include <algorithm>
#include <utility>

namespace tickflock::client {
namespace {

using namespace std::chrono_literals;

/// Packets of two ticks that come this close together have been waiting for a busy program.
constexpr auto bunch_time = 4ms;
/// Long enough for a server to find that the path is narrow, and change to small packets.
constexpr auto welcome_timeout = 10s;
/// For this long after a loss, the stream's repeats get packets of their own. Otherwise they only ride in others.
constexpr auto loss_memory = 60s;
constexpr auto repeat_interval = 15ms;

}  // namespace

void Channel::note_open(Time now) {
  // The handshake's round trips do not count against the wait for the first packet.
  if (!std::exchange(open_, true)) last_heard_ = now;
}

const char* Channel::overdue(Time now) const {
  if (now - last_heard_ > protocol::connection_timeout) return "no answer";
  if (!welcomed() && heard() && now - stream_progress > welcome_timeout)
    return "its small packets arrive but not its welcome, so the path may lose large datagrams; try WebSocket";
  return nullptr;
}

std::optional<unsigned> Channel::receive(const wire::ServerPacket& packet, Time arrival) {
  const std::optional<unsigned> place = window.receive(packet.sequence());
  if (!place) return std::nullopt;
  if (window.count() == 1) stream_progress = arrival;
  if (*place == 0) {
    if (window.last_gap() != 0) lossy_until_ = arrival + loss_memory;
    // Were only the first of a bunch acknowledged, the server would take its wait for a queue in the network.
    const bool is_next_in_bunch = packet.tick() != newest_tick_ && arrival - newest_arrival_ < bunch_time;
    hurried_ = hurried_ || (is_next_in_bunch && unacknowledged_ == 0);
    newest_tick_ = packet.tick();
    newest_arrival_ = arrival;
  }
  ++unacknowledged_;
  last_heard_ = std::max(last_heard_, arrival);

  outgoing.acknowledge(packet.stream_ack(), packet.stream_held(), arrival);
  if (packet.stream() != nullptr) {
    incoming.receive(packet.stream_offset(), protocol::bytes_of(packet.stream()));
    hurried_ = true;
  }
  return place;
}

bool Channel::has_news(Time now) const {
  const bool repeat_is_due =
      version >= 2 && now < lossy_until_ && outgoing.could_repeat() && now - last_sent_ >= repeat_interval;
  const auto ack_interval = is_calm && now >= lossy_until_ ? protocol::calm_ack_interval : protocol::ack_interval;
  return hurried_ || outgoing.has_segment() || repeat_is_due ||
         now - last_sent_ >= (unacknowledged_ != 0 ? ack_interval : protocol::keep_alive_interval);
}

void Channel::resend_after(Duration timeout, Time now) {
  outgoing.rewind_if_stalled(now, timeout);
  if (outgoing.stalled()) lossy_until_ = now + loss_memory;
}

std::size_t Channel::send_join(flatbuffers::FlatBufferBuilder& builder, Time now) {
  using protocol::join_part_bytes;
  join_sent_ = now;
  if (join.size() <= protocol::max_packet_bytes) {
    connection->send(join, now);
    return join.size();
  }
  std::size_t total = 0;
  for (std::size_t offset = 0; offset < join.size(); offset += join_part_bytes) {
    builder.Clear();
    const Bytes slice = Bytes(join).subspan(offset, std::min(join_part_bytes, join.size() - offset));
    const auto part =
        wire::CreateJoinPart(builder, static_cast<std::uint16_t>(join.size()),
                             static_cast<std::uint8_t>(offset / join_part_bytes), protocol::put(builder, slice));
    wire::ClientPacketBuilder packet(builder);
    packet.add_join_part(part);
    const Bytes bytes = protocol::finish(builder, packet.Finish());
    connection->send(bytes, now);
    total += bytes.size();
  }
  return total;
}

std::size_t Channel::send(flatbuffers::FlatBufferBuilder& builder, bool wants_checksum, Inputs inputs, Time now) {
  const auto delay = static_cast<std::uint16_t>(std::clamp(to_milliseconds(now - newest_arrival_), 0.0, 65535.0));
  // A stream that had to back off may be on a path that loses large packets, and small ones cost little.
  if (outgoing.backed_off()) segment_bytes_ = protocol::StreamSender::probe_bytes;
  if (version >= 2) outgoing.allow_repeat();
  std::size_t total = 0;
  do {
    builder.Clear();
    const auto [sampled, newest, predicts] = std::exchange(inputs, {});
    const std::size_t room =
        protocol::max_packet_bytes - header_bytes - (sampled.empty() ? 0 : sampled.size() + input_header_bytes);
    const auto segment = outgoing.next_segment(std::min(segment_bytes_, room), now);
    const auto stream = protocol::put(builder, segment.bytes);
    const auto input_bytes = protocol::put(builder, sampled);
    const Bytes bytes =
        protocol::finish(builder, wire::CreateClientPacket(builder, static_cast<std::uint32_t>(window.newest()),
                                                           window.applied(), window.count(), delay, incoming.consumed(),
                                                           segment.offset, stream, wants_checksum, 0, 0, 0, input_bytes,
                                                           static_cast<std::uint32_t>(newest), predicts));
    connection->send(bytes, now);
    total += bytes.size();
  } while (outgoing.has_segment());
  unacknowledged_ = 0;
  hurried_ = false;
  last_sent_ = now;
  return total;
}

std::size_t Channel::ask(flatbuffers::FlatBufferBuilder& builder, const std::vector<std::uint64_t>& missing,
                         bool wants_checksum, Time now) const {
  if (missing.empty()) return 0;
  builder.Clear();
  const auto ids = builder.CreateVector(missing);
  wire::ClientPacketBuilder packet(builder);
  packet.add_missing(ids);
  packet.add_wants_checksum(wants_checksum);
  const Bytes bytes = protocol::finish(builder, packet.Finish());
  connection->send(bytes, now);
  return bytes.size();
}

}  // namespace tickflock::client
