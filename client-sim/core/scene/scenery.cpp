#include "client-sim/core/scene/scenery.hpp"

namespace tickflock::client {

Scenery::Scenery(detail::ReplicaData& replica, LocalWorld& world)
    : replica_(replica),
      world_(world),
      subscriptions_{
          replica.added.subscribe([this](Replica::Entity entity) { refresh(entity.id()); }),
          replica.changed.subscribe([this](Replica::Entity entity, Replica::Changes) { refresh(entity.id()); }),
          replica.removed.subscribe([this](Replica::Entity entity) { refresh(entity.id()); })} {
  for (const auto& [id, index] : replica.indices) refresh(id);
}

void Scenery::update() {
  for (const ecs::EntityId id : std::exchange(stale_, {})) copy(id);
  world_.report();
}

void Scenery::copy(ecs::EntityId id) {
  ecs::EntityId local = world_.find(id);
  const bool is_predicted_here = local && world_.row(local).is_predicted;
  const auto found = replica_.indices.find(id);
  const bool is_scenery = found != replica_.indices.end() && replica_.predicted_by(found->second) == 0;
  if (!is_predicted_here && !is_scenery) return world_.destroy(local);
  // A predicted entity comes and goes with the predicted state, even if it is out of view.
  if (found == replica_.indices.end()) return;

  if (!local) local = world_.create(id);
  const std::uint64_t components = is_predicted_here ? ~replica_.schema->layout().predicted : ~std::uint64_t{0};
  world_.write(local, components, replica_.rows[found->second].present, replica_.words_of(found->second));
}

}  // namespace tickflock::client
