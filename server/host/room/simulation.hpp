#pragma once

#include <memory>
#include <string>
#include <tickflock/detail/any_world.hpp>

#include "server/host/room/state.hpp"
#include "server/replication/replicator.hpp"

namespace tickflock::host {

/// A world and its ticks, with no players attached: the same inputs always give the same state.
class Simulation {
 public:
  /// Builds the game's systems and runs their initialize phase. Counters begin at `first_tick`.
  /// If there is a `saved` state, that then replaces the world.
  Simulation(const detail::GameDefinition& game, const std::string& room, const RoomSettings& settings,
             detail::Outbox& outbox, Tick first_tick, const SimulationState* saved = nullptr);

  /// Lets the game know that it was loaded from a save.
  void announce_restore() const;
  void capture(SimulationState& state) const;

  /// Runs one tick on the inputs queued so far.
  void step();
  void tear_down() { world_->systems().teardown(); }

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] detail::Stage& stage() { return stage_; }
  [[nodiscard]] const detail::Stage& stage() const { return stage_; }
  [[nodiscard]] detail::AnyWorld& world() const { return *world_; }
  [[nodiscard]] replication::Replicator& replicator() { return replicator_; }

 private:
  const Schema& schema_;
  replication::Replicator replicator_;
  detail::Stage stage_;
  std::unique_ptr<detail::AnyWorld> world_;
};

}  // namespace tickflock::host
