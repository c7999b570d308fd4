#pragma once

#include <functional>
#include <istream>
#include <optional>
#include <string>
#include <vector>

#include "server/host/storage/room_replay.hpp"

namespace tickflock::storage {

struct ReplayResult {
  std::string build;
  std::uint64_t rooms = 0, ticks = 0, commands = 0, checksums = 0;
  /// Of play, in all rooms.
  double seconds = 0;
  /// The file ends before its server stopped.
  bool cut_off = false;
  /// A line for each room that the game would now start otherwise, or that threw in the same tick as it did then.
  std::vector<std::string> notes;
  /// Names the first tick that differs, where the replay stopped.
  std::optional<std::string> difference;
};

// Each of these throws BadFile.

/// From a recording's first frame.
RecordingHead read_head(FrameReader& reader, const detail::GameDefinition& game);
/// Calls `visit` for each entry of a room that follows, until it returns false. Returns whether the end is missing.
bool read_entries(FrameReader& reader, const std::function<bool(const stored::Entry&)>& visit);

/// Runs a recording as fast as it can. `set_flags` is called before any room opens.
ReplayResult replay(std::istream& in, const detail::GameDefinition& game,
                    const std::function<void(const FlagValues&)>& set_flags);

}  // namespace tickflock::storage
