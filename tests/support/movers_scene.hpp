#pragma once

#include <movers_game.hpp>

#include "tests/support/scenes.hpp"

namespace tickflock::testing {

class ShakeSystem final : public ecs::System {
 public:
  explicit ShakeSystem(movers::World& world) : world_(world) {}

  void execute() override {
    const auto tremble = [&](float value) { return value + static_cast<float>(world_.random().between(-0.1, 0.1)); };
    world_.game.group<movers::Position, movers::Move>().each<movers::Position>(
        [&](movers::Game::Entity mover, movers::Position at) {
          mover.replace(movers::Position{tremble(at.x), tremble(at.y)});
        });
  }

 private:
  movers::World& world_;
};

class MoversScene : public Fixture<movers::Types> {
 public:
  explicit MoversScene(const movers::Settings& settings = {}, const Options& options = {})
      : Fixture([settings](movers::World& opened) { movers::set_up(opened, settings); }, options) {}

  [[nodiscard]] std::vector<movers::Game::Entity> movers() const {
    return world().game.group<movers::Mover>().to_vector();
  }

  /// From now on those that move also tremble, so no line fits them and every tick has news of each.
  void shake() const { world().systems.add<ShakeSystem>(world()); }

  [[nodiscard]] bool run_until_still() {
    tick(3);
    return run_until([&] { return world().game.group<movers::Move>().empty(); }, 120s);
  }
};

inline void right_click(const Player& player, float x, float y) {
  player.client->send(movers::RightMouse{}, movers::MouseDown{x, y});
}
inline void left_click(const Player& player, float x, float y) {
  player.client->send(movers::LeftMouse{}, movers::MouseDown{x, y});
}

}  // namespace tickflock::testing
