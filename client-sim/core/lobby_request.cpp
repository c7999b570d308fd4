#include "client-sim/core/lobby_request.hpp"

#include <numeric>

#include "protocol/base/text.hpp"
#include "protocol/wire/pairs.hpp"

namespace tickflock::client {
namespace {

std::string check_options(const char* which, const TextMap& options) {
  if (options.size() <= protocol::max_options && protocol::text_bytes(options) <= protocol::max_options_bytes)
    return {};
  return std::string("a join has at most ") + std::to_string(protocol::max_options) + which + ", in " +
         std::to_string(protocol::max_options_bytes) + " bytes";
}

}  // namespace

std::string check_lobby_request(const ClientOptions& options) {
  if (std::string problem = check_options(" join options", options.join_options); !problem.empty()) return problem;
  if (!options.match) return {};
  const Matchmaking& match = *options.match;
  if (match.kind > Matchmaking::Kind::list) return "there is no such kind of matchmaking";
  const bool has_size = match.party_size >= 1 && match.party_size <= protocol::max_party_size;
  if (!has_size || match.party.size() > protocol::max_party_bytes || (match.party.empty() && match.party_size != 1)) {
    return "a party needs a name of 1 to " + std::to_string(protocol::max_party_bytes) + " bytes, and 1 to " +
           std::to_string(protocol::max_party_size) + " members";
  }
  return check_options(" room options", match.options);
}

flatbuffers::Offset<wire::Match> write_match(flatbuffers::FlatBufferBuilder& builder, const Matchmaking& match) {
  const auto options = protocol::put_pairs(builder, match.options);
  return wire::CreateMatch(builder, static_cast<wire::MatchKind>(match.kind), options,
                           builder.CreateString(match.party), static_cast<std::uint16_t>(match.party_size));
}

bool RoomList::add(const wire::RoomList& part) {
  const std::size_t place = part.part();
  if (place >= part.parts() || part.parts() > arrived_.size() || arrived_[place]) return false;
  arrived_[place] = true;
  const std::size_t first = std::accumulate(sizes_.begin(), sizes_.begin() + place, std::size_t{0});
  std::size_t bytes = 0;
  for (const wire::RoomEntry* room : *part.rooms()) {
    bytes += room->name()->size() + protocol::text_bytes(room->options()) + protocol::text_bytes(room->listing());
    if (bytes > protocol::max_packet_bytes || !protocol::is_room_name(room->name()->string_view())) break;
    partial_.insert(partial_.begin() + static_cast<std::ptrdiff_t>(first + sizes_[place]++),
                    {room->name()->str(), room->players(), room->capacity(), room->locked(),
                     protocol::read_pairs(room->options()), protocol::read_pairs(room->listing())});
  }
  if (arrived_.count() < part.parts()) return false;
  rooms = std::move(partial_);
  partial_.clear();
  return true;
}

}  // namespace tickflock::client
