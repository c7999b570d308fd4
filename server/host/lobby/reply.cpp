#include "server/host/lobby/reply.hpp"

#include <span>

#include "protocol/wire/constants.hpp"
#include "protocol/wire/messages.hpp"
#include "protocol/wire/pairs.hpp"

namespace tickflock::host {
namespace {

/// Nothing acknowledges them. A client that still lacks a part asks again.
constexpr int list_copies = 2;
/// The most that FlatBuffers adds around a packet's rooms, around a room, and around a name and its value.
constexpr std::size_t part_overhead_bytes = 96;
constexpr std::size_t room_overhead_bytes = 64;
constexpr std::size_t pair_overhead_bytes = 24;
constexpr std::size_t max_part_bytes = protocol::max_packet_bytes - part_overhead_bytes;

std::size_t bytes_in_list(const ListedRoom& room) {
  return room_overhead_bytes + room.name.size() + protocol::text_bytes(room.options) +
         protocol::text_bytes(room.listing) + ((room.options.size() + room.listing.size()) * pair_overhead_bytes);
}

std::vector<std::vector<ListedRoom>> share_out(const std::vector<ListedRoom>& rooms) {
  std::vector<std::vector<ListedRoom>> parts(1);
  std::size_t bytes = 0;
  for (ListedRoom room : rooms) {
    // A listing always fits.
    if (bytes_in_list(room) > max_part_bytes) room.options.clear();
    if (bytes + bytes_in_list(room) > max_part_bytes) {
      if (parts.size() == protocol::max_room_list_parts) break;
      parts.emplace_back();
      bytes = 0;
    }
    bytes += bytes_in_list(room);
    parts.back().push_back(std::move(room));
  }
  return parts;
}

Bytes write_part(flatbuffers::FlatBufferBuilder& builder, std::span<const ListedRoom> rooms, std::size_t part,
                 std::size_t parts) {
  builder.Clear();
  std::vector<flatbuffers::Offset<wire::RoomEntry>> entries;
  for (const ListedRoom& room : rooms) {
    const auto options = protocol::put_pairs(builder, room.options);
    const auto listing = protocol::put_pairs(builder, room.listing);
    entries.push_back(wire::CreateRoomEntry(builder, builder.CreateString(room.name),
                                            static_cast<std::uint32_t>(room.players),
                                            static_cast<std::uint32_t>(room.capacity), room.locked, options, listing));
  }
  const auto list =
      wire::CreateRoomListDirect(builder, static_cast<std::uint8_t>(part), static_cast<std::uint8_t>(parts), &entries);
  wire::ServerPacketBuilder packet(builder);
  packet.add_rooms(list);
  return protocol::finish(builder, packet.Finish());
}

}  // namespace

void Reply::send() const {
  if (const Goodbye* goodbye = std::get_if<Goodbye>(&answer)) return say_goodbye(*transport, *goodbye);
  const auto parts = share_out(std::get<std::vector<ListedRoom>>(answer));
  flatbuffers::FlatBufferBuilder builder;
  for (int copy = 0; copy < list_copies; ++copy) {
    for (std::size_t part = 0; part < parts.size(); ++part)
      transport->send(write_part(builder, parts[part], part, parts.size()));
  }
}

}  // namespace tickflock::host
