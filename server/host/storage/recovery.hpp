#pragma once

#include "server/host/storage/save_format.hpp"

namespace tickflock::storage {

struct Recovered {
  host::RoomState state;
  /// If some ticks did not come out as they had: which one differs, and what is lost with it.
  std::optional<std::string> loss;
};

/// Runs the ticks that followed a save's last state again, in a world of its own that has no players and runs no job.
/// It keeps them as far as their checksums match. Throws BadFile.
Recovered recover(SavedRoom saved, const detail::GameDefinition& game, const std::string& room, RoomSettings settings);

}  // namespace tickflock::storage
