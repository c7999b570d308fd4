#pragma once

#include <spies.hpp>

#include "tests/support/scenes.hpp"

namespace tickflock::testing {

inline constexpr GroupId red = 1, blue = 70'000;

/// The spies game, which has no rules: a test changes its world by hand.
class Spies : public Fixture<spies::Types> {
 public:
  explicit Spies(const Options& options = world_of(1024)) : Fixture([](World<spies::Types>&) {}, options) {}

  [[nodiscard]] spies::Game& game() const { return world().game; }

  Player& join_in(GroupId group) {
    Player& player = join();
    world().join_group(player.client->welcome().player, group);
    return player;
  }
};

}  // namespace tickflock::testing
