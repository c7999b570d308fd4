#pragma once

#include <memory>
#include <string>
#include <tickflock/detail/any_world.hpp>

namespace tickflock::sim {

/// What it takes to carry a world on from a moment between two ticks.
struct State {
  /// What the room began with, so that initialize() draws the same numbers every time.
  std::uint64_t seed = 0;
  Tick tick = 0;
  std::uint64_t random = 0;
  detail::WorldImage world;
  detail::SightImage sight;
  detail::MatchState match;
  /// The table of room options, if the game has any.
  std::vector<std::uint8_t> options;
};

/// A State with what no file holds: the past that lag compensation reads. So the ticks after it come out as they did.
struct Bookmark {
  State state;
  std::vector<detail::Past> pasts = {};
  /// Empty unless there are pasts, since nothing else in a game can depend on its lines.
  detail::Lines::Image lines = {};
};

/// The game's table of options that has this role, with every field at its default. Empty if it has none.
std::vector<std::uint8_t> default_options(const Schema& schema, Role role);

/// A world and its ticks, with no players attached: the same inputs always give the same state.
///
/// It has no socket, file, clock or thread, so a server, a replay and a client can each run one.
class Simulation {
 public:
  /// Builds the game's systems and runs their initialize phase. Counters begin at `first_tick`.
  /// What changes is reported to `changes`, and what the game says to `outbox`. Both must outlive it.
  /// If there is a `saved` state, that then replaces the world, and its options count in place of `options`.
  Simulation(const detail::GameDefinition& game, const std::string& room, const RoomSettings& settings,
             detail::ChangeSink& changes, detail::Outbox& outbox, Tick first_tick, const State* saved = nullptr,
             Bytes options = {});
  /// Goes on as though it had never stopped. The game rebuilds what it keeps outside its components, and whatever else
  /// it does about the restore is undone.
  Simulation(const detail::GameDefinition& game, const std::string& room, const RoomSettings& settings,
             detail::ChangeSink& changes, detail::Outbox& outbox, const Bookmark& bookmark);

  /// Lets the game know that it was loaded from a save.
  void announce_restore() const;
  void capture(State& state) const;
  [[nodiscard]] Bookmark bookmark() const;

  /// Runs one tick on the inputs queued so far.
  void step();
  void tear_down() { world_->systems().teardown(); }

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] detail::Stage& stage() { return stage_; }
  [[nodiscard]] const detail::Stage& stage() const { return stage_; }
  [[nodiscard]] detail::AnyWorld& world() const { return *world_; }

 private:
  void build_world(const detail::GameDefinition& game, Bytes options);
  void load(const State& saved);
  void rebuild_members(const State& saved);
  void begin() const;

  const Schema& schema_;
  detail::Stage stage_;
  std::unique_ptr<detail::AnyWorld> world_;
};

}  // namespace tickflock::sim
