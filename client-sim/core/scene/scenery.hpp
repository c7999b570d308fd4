#pragma once

#include <array>
#include <set>

#include "client-sim/core/scene/local_world.hpp"

namespace tickflock::client {

/// Copies into a local world what its systems may read but do not predict, as the newest replica has it.
///
/// That is every entity that no player predicts, such as a wall, and the other components of this player's own. The
/// entities that other players predict are left out, or the shared systems would run on them with no input.
class Scenery {
 public:
  Scenery(detail::ReplicaData& replica, LocalWorld& world);
  Scenery(const Scenery&) = delete;
  Scenery& operator=(const Scenery&) = delete;

  /// Makes the next update() copy this entity.
  void refresh(ecs::EntityId id) { stale_.insert(id); }
  /// Copies those that have changed.
  void update();

 private:
  void copy(ecs::EntityId id);

  detail::ReplicaData& replica_;
  LocalWorld& world_;
  std::set<ecs::EntityId> stale_;
  std::array<ecs::Subscription, 3> subscriptions_;
};

}  // namespace tickflock::client
