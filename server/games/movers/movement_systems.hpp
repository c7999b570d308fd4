#pragma once

#include <algorithm>
#include <cmath>

#include "heading.hpp"
#include "movers_game.hpp"

namespace movers {

/// Steps every mover towards its target.
class MoveSystem final : public tickflock::ecs::System {
 public:
  static constexpr float speed = 4;
  static constexpr float arrival_distance = 0.5F;

  explicit MoveSystem(World& world)
      : step_(speed * world.dt()),
        moving_(world.game.group<Position, Move>()),
        arrived_(world.game.group<MoveComplete>()) {}

  void execute() override {
    moving_.each<Position, Move>([&](Game::Entity mover, Position from, Move target) {
      const float dx = target.x - from.x;
      const float dy = target.y - from.y;
      const float distance = std::sqrt((dx * dx) + (dy * dy));
      const float share = step_ / std::max(distance, step_);
      mover.replace(distance <= step_ ? Position{target.x, target.y}
                                      : Position{from.x + (dx * share), from.y + (dy * share)});
      if (distance > 0) mover.replace(Direction{heading(dx, dy)});
      if (distance <= arrival_distance) mover.remove<Move>().set<MoveComplete>();
    });
  }

  void cleanup() override {
    for (const Game::Entity mover : arrived_) mover.remove<MoveComplete>();
  }

 private:
  float step_;
  Game::Group moving_, arrived_;
};

/// Marks a mover that has reached its target.
class ChangeSpriteSystem final : public tickflock::ecs::ReactiveSystem<Game> {
 public:
  explicit ChangeSpriteSystem(Game& game) : ReactiveSystem(game, tickflock::ecs::added<MoveComplete>()) {}

 private:
  [[nodiscard]] bool filter(Entity mover) const override { return mover.has<Mover, MoveComplete>(); }

  void execute(Batch movers) override {
    for (const Entity mover : movers) mover.replace(Sprite{"Sprite2"});
  }
};

}  // namespace movers
