#pragma once

#include <functional>
#include <istream>
#include <optional>
#include <string>
#include <vector>

#include "server/host/storage/recorder.hpp"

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

/// Runs a recording as fast as it can. `set_flags` is called before any room opens. Throws BadFile.
ReplayResult replay(std::istream& in, const detail::GameDefinition& game,
                    const std::function<void(const FlagValues&)>& set_flags);

}  // namespace tickflock::storage
