#include "client-sim/core/channel.hpp"

#include <algorithm>
#include <bit>

namespace tickflock::client {
namespace {

/// What FlatBuffers can add around the stream's bytes.
constexpr std::size_t header_bytes = 96;

}  // namespace

std::optional<unsigned> Channel::receive(const wire::ServerPacket& packet, Time arrival) {
  // The count begins a whole wrap up, so that a packet older than the first one cannot take it below zero.
  if (!heard()) newest_ = (std::uint64_t{1} << 32U) + packet.sequence() - 1;
  const std::uint64_t sequence = protocol::expand(packet.sequence(), newest_);
  if (sequence > newest_) {
    const std::uint64_t ahead = sequence - newest_;
    const std::uint64_t leaving_unapplied = ahead < 64 ? ~applied_ & ~(~std::uint64_t{0} >> ahead) : 0;
    if (leaving_unapplied != 0) last_missed_ = newest_ - static_cast<unsigned>(std::countr_zero(leaving_unapplied));
    if (ahead >= 64) last_missed_ = sequence - 64;
    received_ = ahead < 64 ? received_ << ahead : 0;
    applied_ = ahead < 64 ? applied_ << ahead : 0;
    newest_ = sequence;
    newest_arrival_ = arrival;
    last_gap_ = ahead - 1;
  }
  const std::uint64_t place = newest_ - sequence;
  if (place >= 64 || ((received_ >> place) & 1U) != 0) return std::nullopt;
  received_ |= std::uint64_t{1} << place;
  ++received_count_;
  ++unacknowledged_;
  last_heard_ = std::max(last_heard_, arrival);

  outgoing.acknowledge(packet.stream_ack(), arrival);
  if (packet.stream() != nullptr) {
    incoming.receive(packet.stream_offset(), protocol::bytes_of(packet.stream()));
    hurried_ = true;
  }
  return static_cast<unsigned>(place);
}

bool Channel::mark_applied(unsigned place, std::uint16_t parts) {
  applied_ |= std::uint64_t{1} << place;
  if (parts != 0 && newest_ - place > last_part_) {
    last_part_ = newest_ - place;
    parts_ = parts;
  }
  if (last_part_ == 0 || newest_ - last_part_ >= 64) return false;
  const std::uint64_t back = newest_ - last_part_;
  const auto run = static_cast<std::uint64_t>(std::countr_one(applied_ >> back));
  return run >= parts_ || (back + run == 64 && last_missed_ <= last_part_ - parts_);
}

bool Channel::has_news(Time now) const {
  return hurried_ || outgoing.has_segment() ||
         now - last_sent_ >= (unacknowledged_ != 0 ? protocol::ack_interval : protocol::keep_alive_interval);
}

std::size_t Channel::send_join(flatbuffers::FlatBufferBuilder& builder, Time now) const {
  using protocol::join_part_bytes;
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

std::size_t Channel::send(flatbuffers::FlatBufferBuilder& builder, bool wants_checksum, Time now) {
  const auto delay = static_cast<std::uint16_t>(std::clamp(to_milliseconds(now - newest_arrival_), 0.0, 65535.0));
  std::size_t total = 0;
  do {
    builder.Clear();
    const auto segment = outgoing.next_segment(protocol::max_packet_bytes - header_bytes, now);
    const Bytes bytes =
        protocol::finish(builder, wire::CreateClientPacket(builder, static_cast<std::uint32_t>(newest_), applied_,
                                                           received_count_, delay, incoming.consumed(), segment.offset,
                                                           protocol::put(builder, segment.bytes), wants_checksum));
    connection->send(bytes, now);
    total += bytes.size();
  } while (outgoing.has_segment());
  unacknowledged_ = 0;
  hurried_ = false;
  last_sent_ = now;
  return total;
}

}  // namespace tickflock::client
