#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "server/host/room/join.hpp"
#include "server/host/room/transport.hpp"

namespace tickflock::host {

/// A connection that has asked to join, and is in no room yet.
struct Arrival {
  JoinRequest request;
  std::unique_ptr<Transport> transport;
};

/// What a room has to tell the lobby after a tick.
struct RoomNews {
  [[nodiscard]] bool empty() const { return sent_back.empty() && farewells.empty() && moves.empty(); }

  /// Matchmaking chose this room for them, and it was locked or closed before they came.
  std::vector<Arrival> sent_back;
  /// Why these sessions were ended, for a client that misses its goodbye and tries to resume.
  std::vector<std::pair<SessionKey, Goodbye>> farewells;
  /// For each player who is sent on, the join to make when their client comes back.
  std::vector<JoinRequest> moves;
};

}  // namespace tickflock::host
