#pragma once

#include <memory>
#include <tickflock/goodbye.hpp>
#include <tickflock/matchmaking.hpp>
#include <variant>
#include <vector>

#include "server/host/room/transport.hpp"

namespace tickflock::host {

/// The lobby's last word to a connection that enters no room.
struct Reply {
  /// A list is cut to the rooms that fit its packets.
  void send() const;

  std::unique_ptr<Transport> transport;
  std::variant<Goodbye, std::vector<ListedRoom>> answer;
};

}  // namespace tickflock::host
