#pragma once

#include <cstdint>
#include <string>
#include <tickflock/basics.hpp>

// The components that every game's Input context has.
namespace tickflock {

/// On every Input entity.
struct Sender {
  PlayerId player = 0;
  /// Its place in the room's order of arrival. Batches of Input entities come in this order.
  std::uint64_t arrival = 0;
  /// The player's own number for the command; 0 for a join, a leave or an input.
  std::uint64_t command = 0;
};

struct PlayerJoined {
  /// Who the join token says the player is. Empty on an open server.
  std::string account;
};

/// The player left, or their time to resume ran out.
struct PlayerLeft {};

namespace detail {

/// Beside an input: the moment of the world that its player was looking at. A History reads it.
struct Seen {
  double tick = 0;
};

}  // namespace detail

}  // namespace tickflock
