#pragma once

#include <cstddef>
#include <cstdint>

namespace tickflock {

/// What happens when an account joins a room in which it has a session already.
enum class SecondLogin : std::uint8_t {
  /// It becomes another player.
  allow,
  /// It becomes the same player at once, even in a full or locked room. The earlier connection ends.
  take_over,
  refuse
};

/// How a game's room treats its sessions, and what it hears of them. docs/matches.md is the guide.
struct SessionPolicy {
  SecondLogin second_login = SecondLogin::allow;
  /// How many may watch. They take no seat, and may enter a locked room.
  std::size_t spectators = 0;
  /// PlayerJoined has the token's claims. Saves and recordings then have them too.
  bool claims = false;
  /// There are Input entities with PlayerDropped and PlayerResumed.
  bool drops = false;
  /// And with PlayerRoundTrip.
  bool round_trips = false;
};

}  // namespace tickflock
