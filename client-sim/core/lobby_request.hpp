#pragma once

#include <array>
#include <bitset>
#include <string>
#include <tickflock/client.hpp>
#include <vector>

#include "protocol/wire/constants.hpp"
#include "protocol/wire/messages.hpp"

// The part of a join that is for the lobby, and the one answer that is not a welcome or a goodbye.
namespace tickflock::client {

/// Why these cannot be sent, or nothing.
std::string check_lobby_request(const ClientOptions& options);

/// Whether a server that speaks only version 1 would pass over some of them.
inline bool needs_lobby(const ClientOptions& options) {
  return options.match || options.spectator || !options.join_options.empty();
}

flatbuffers::Offset<wire::Match> write_match(flatbuffers::FlatBufferBuilder& builder, const Matchmaking& match);

/// Puts a list of rooms together from the packets of one connection.
class RoomList {
 public:
  /// Returns whether the list is whole. A part that is out of place, or has come before, is passed over.
  bool add(const wire::RoomList& part);

  /// Empty until it is whole.
  std::vector<ListedRoom> rooms;

 private:
  std::bitset<protocol::max_room_list_parts> arrived_;
  /// In the server's order, though the parts may come in any.
  std::vector<ListedRoom> partial_;
  std::array<std::size_t, protocol::max_room_list_parts> sizes_{};
};

}  // namespace tickflock::client
