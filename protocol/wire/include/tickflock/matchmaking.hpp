#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <tickflock/basics.hpp>

// What a client asks of a server's lobby, and what it can learn there. docs/matches.md is the guide.
namespace tickflock {

struct Matchmaking {
  enum class Kind : std::uint8_t {
    /// The fullest public room that has these options and a free seat, or else a new one.
    join_or_create,
    /// Likewise, but it opens no room. With a room's name or code, it joins that one if it is open.
    join,
    /// A new room that is never listed or matched. Its name is a short code.
    create_private,
    /// Joins nothing. The client closes once it has the public rooms whose options or listing have these values.
    list
  };

  Kind kind = Kind::join_or_create;
  /// Fields of the game's table of room options. Those left out have their defaults.
  TextMap options = {};
  /// The members of a party give the same name, which others must not be able to guess, and their number. The first to
  /// ask reserves seats for all, and the others follow.
  std::string party = {};
  unsigned party_size = 1;
};

struct ListedRoom {
  std::string name;
  /// Reserved seats count as players.
  std::size_t players = 0, capacity = 0;
  bool locked = false;
  TextMap options, listing;
};

}  // namespace tickflock
