#pragma once

#include "server/sim/simulation.hpp"

namespace tickflock::host {

/// What a room plays in place of hearing its players: a recording. Those who join it are *onlookers*. The game does not
/// hear of them, and they see all that it shows to anyone.
class Script {
 public:
  virtual ~Script() = default;

  /// Once, as the room opens. The simulation lasts as long as the script.
  virtual sim::Simulation& set_up(detail::ChangeSink& changes, detail::Outbox& outbox) = 0;
  /// Runs its next tick.
  virtual void step() = 0;
  /// It is above all the players who were recorded.
  [[nodiscard]] virtual PlayerId first_onlooker() const = 0;
};

}  // namespace tickflock::host
