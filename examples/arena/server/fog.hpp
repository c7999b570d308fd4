#pragma once

#include "teams.hpp"

namespace arena {

/// Fog of war. A team sees what is its own, and what any of its fighters has a clear line to. It runs last in a tick.
class FogSystem final : public ecs::System {
 public:
  explicit FogSystem(const Arena& arena) : arena_(arena) {}

  void execute() override {
    const std::vector<Wall> walls = arena_.walls();
    for (const Game::Entity thing : things_) {
      Viewers viewers = Viewers::nobody();
      for (const Side side : {Side::Red, Side::Blue}) {
        if (is_seen_by(side, thing, walls)) viewers |= Viewers::group(group_of(side));
      }
      arena_.world.show(thing, viewers);
    }
  }

 private:
  [[nodiscard]] bool is_seen_by(Side side, Game::Entity thing, std::span<const Wall> walls) const {
    for (const Game::Entity fighter : fighters_) {
      if (fighter.get<Team>().side != side) continue;
      if (fighter.has<Flare>() || (thing.has<Owner>() && thing.get<Owner>() == fighter.get<Owner>())) return true;
      if (in_sight(walls, vec(fighter.get<Position>()), vec(thing.get<Position>()))) return true;
    }
    return false;
  }

  const Arena& arena_;
  Game::Group things_ = arena_.world.game.group<Position>(), fighters_ = arena_.world.game.group<Team, Position>();
};

}  // namespace arena
