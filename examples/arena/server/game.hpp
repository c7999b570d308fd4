#pragma once

#include "combat.hpp"
#include "fog.hpp"
#include "items.hpp"
#include "lives.hpp"
#include "match.hpp"
#include "players.hpp"

namespace arena {

inline void set_up(World& world) {
  world.set_policy({.second_login = tickflock::SecondLogin::take_over, .drops = true});
  world.check_joins<Profile>(
      [](const tickflock::PlayerJoined&, const Profile& profile) { return why_not_a_name(profile.name); });

  const Arena& arena = world.systems.add<SharedFeature>(world).arena;
  world.input_systems.add<PlayerSystem>(arena);
  world.input_systems.add<ChatSystem>(arena);
  world.input_systems.add<UseSystem>(arena);
  world.systems.add<BulletSystem>(arena);
  world.systems.add<BlastSystem>(arena);
  world.systems.add<PickupSystem>(arena);
  world.systems.add<FlareSystem>(world);
  if (world.options<Rules>().mode != Mode::Practice) {
    world.input_systems.add<WinsSystem>(arena);
    world.systems.add<MatchSystem>(world);
  }
  world.systems.add<SpawnSystem>(world);
  world.systems.add<ScoreboardSystem>(world.game);
  world.systems.add<FogSystem>(arena);
}

}  // namespace arena
