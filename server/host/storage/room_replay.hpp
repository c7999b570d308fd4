#pragma once

#include <memory>
#include <optional>
#include <string>

#include "server/host/storage/recorder.hpp"
#include "server/host/storage/world_format.hpp"

// Everything here throws BadFile.
namespace tickflock::storage {

/// What a recording's first frame says, which holds for all of its rooms.
struct RecordingHead {
  RecordingHead(Bytes frame, const detail::GameDefinition& own_game);

  const detail::GameDefinition& game;
  Buffer schema;
  std::string build;
  RoomSettings settings;
  FlagValues flags;
};

/// Runs one room of a recording again, and compares it with the recorded checksums.
class RoomReplay {
 public:
  /// Where the world comes from as the room opens.
  enum class Origin : std::uint8_t { initialize, recording };

  /// All three must outlive it. One of the next three calls must follow.
  RoomReplay(const RecordingHead& head, detail::ChangeSink& changes, detail::Outbox& outbox);

  void open(const stored::Opening& opening, Origin origin);
  /// With the game's own initialize() if that makes the recorded world. It may build two, so `changes` must keep
  /// nothing.
  Origin open_either_way(const stored::Opening& opening);
  void open(const std::string& name, const sim::Bookmark& bookmark);

  /// Runs one tick towards the next that the recording mentions, and compares the world on reaching that.
  void advance(const stored::Tick& recorded);

  /// False if the game threw while the room opened.
  [[nodiscard]] bool is_open() const { return simulation_ != nullptr; }
  [[nodiscard]] sim::Simulation& simulation() const { return *simulation_; }
  [[nodiscard]] Tick tick() const { return simulation_->stage().tick; }
  [[nodiscard]] const Translation& translation() const { return translation_; }

  /// Such as "tick 57 differs: ...". It must not advance after that.
  std::optional<std::string> difference;
  /// What the game threw in its last tick, which is then only half done.
  std::optional<std::string> failure;
  std::uint64_t ticks = 0, commands = 0, checksums = 0;

 private:
  void run_tick(const stored::Tick* recorded);
  void compare(std::uint64_t recorded);
  void differs(const std::string& how);

  const RecordingHead& head_;
  Translation translation_;
  detail::ChangeSink& changes_;
  detail::Outbox& outbox_;
  std::unique_ptr<sim::Simulation> simulation_;
  std::optional<Tick> matched_;
  sim::State scratch_;
};

}  // namespace tickflock::storage
