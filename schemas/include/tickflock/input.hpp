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
  /// The player's own number for the command; 0 for all that is not one.
  std::uint64_t command = 0;
};

/// Its entity also has the game's table of join options, if there is one.
struct PlayerJoined {
  /// Who the join token says the player is. Empty on an open server.
  std::string account;
  /// All that the token says, if the SessionPolicy asks for that. A claim that is not a string is given as JSON.
  TextMap claims = {};
  bool spectator = false;
  /// The same for all who came as one party; 0 for a player who came alone.
  std::uint64_t party = 0;
};

/// The player left, was sent away, or their time to resume ran out.
struct PlayerLeft {};

// A game gets the next three only if its SessionPolicy asks for them.

/// The player's connection is lost. PlayerResumed or PlayerLeft will follow.
struct PlayerDropped {};
struct PlayerResumed {};

/// Once a second, for each player who is connected.
struct PlayerRoundTrip {
  std::uint32_t milliseconds = 0;
};

/// Counts from 1 in each room.
using JobId = std::uint64_t;

/// Comes exactly once for each job. Its entity also has the request, and the result if there is one.
struct JobEnded {
  enum class Outcome : std::uint8_t {
    done,
    /// It threw, or could not be started.
    failed,
    /// After this and the next, the work may or may not have been done.
    timed_out,
    /// The server stopped or crashed meanwhile, or the room failed.
    interrupted
  };

  JobId id = 0;
  Outcome outcome = Outcome::done;
  /// Empty if it is done.
  std::string error;
};

namespace detail {

/// Beside an input: the moment of the world that its player was looking at. A History reads it.
struct Seen {
  double tick = 0;
};

}  // namespace detail

}  // namespace tickflock
