#pragma once

#include <cstdint>
#include <string>

namespace tickflock {

/// Why a session ended or never began. The server sends those up to `moved`; the client finds the rest.
enum class Reason : std::uint8_t {
  unknown,
  left,
  version,
  full,
  denied,
  no_room,
  session_gone,
  replaced,
  too_slow,
  bad_message,
  room_failed,
  stopping,
  kicked,
  /// The game or the operator closed the room.
  closed,
  /// The game sends the player on to another room. The client follows by itself.
  moved,

  unreachable = 128,
  untrusted,
  other_game,
};

struct Goodbye {
  Reason reason = Reason::unknown;
  /// For a person to read.
  std::string text;
  /// The server keeps the session, and the client will try to resume it.
  bool resumable = false;
};

}  // namespace tickflock
