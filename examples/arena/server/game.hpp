#pragma once

#include "combat.hpp"
#include "lives.hpp"

namespace arena {

inline void set_up(World& world) {
  const Arena& arena = world.systems.add<SharedFeature>(world).arena;
  world.input_systems.add<PlayerSystem>(arena);
  world.systems.add<BulletSystem>(arena);
  world.systems.add<BlastSystem>(arena);
  world.systems.add<MedkitSystem>(arena);
  world.systems.add<SpawnSystem>(world);
}

}  // namespace arena
