#pragma once

#include "combat.hpp"
#include "fog.hpp"
#include "items.hpp"
#include "lives.hpp"

namespace arena {

inline void set_up(World& world) {
  const Arena& arena = world.systems.add<SharedFeature>(world).arena;
  world.input_systems.add<PlayerSystem>(arena);
  world.input_systems.add<ChatSystem>(arena);
  world.input_systems.add<UseSystem>(arena);
  world.systems.add<BulletSystem>(arena);
  world.systems.add<BlastSystem>(arena);
  world.systems.add<PickupSystem>(arena);
  world.systems.add<FlareSystem>(world);
  world.systems.add<SpawnSystem>(world);
  world.systems.add<ScoreboardSystem>(world.game);
  world.systems.add<FogSystem>(arena);
}

}  // namespace arena
