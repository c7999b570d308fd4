#pragma once

#include <movers_game.hpp>

#include "tests/support/scenes.hpp"

namespace tickflock::testing {

class MoversScene : public Fixture<movers::Types> {
 public:
  explicit MoversScene(const movers::Settings& settings = {}, const Options& options = {})
      : Fixture([settings](movers::World& opened) { movers::set_up(opened, settings); }, options) {}

  [[nodiscard]] std::vector<movers::Game::Entity> movers() const {
    return world().game.group<movers::Mover>().to_vector();
  }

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
