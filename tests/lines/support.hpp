#pragma once

#include "server/testing/internals.hpp"
#include "tests/support/flight_game.hpp"
#include "tests/support/scenes.hpp"
#include "tests/support/versions.hpp"

namespace tickflock::testing {

using flight::At;

inline constexpr double step = 1.0 / 128;
inline constexpr double at_tolerance = 4 * step;

class Sky : public Fixture<flight::Types> {
 public:
  explicit Sky(
      const RoomSettings& settings = {.world_size = 256},
      const std::function<void(flight::World&)>& set_up = [](flight::World&) {})
      : Fixture(set_up, {.settings = settings}) {}

  [[nodiscard]] flight::Game& game() const { return world().game; }

  Player& join_as_version_1(const LinkConditions& link = {}) {
    Player& player = connect({}, link);
    claim_version(player, 1);
    EXPECT_TRUE(run_until([&] { return player.client->state() == State::playing; }));
    return player;
  }

  /// Moves it by this much in each of so many ticks.
  void fly(flight::Game::Entity entity, At velocity, int ticks) {
    for (int done = 0; done < ticks; ++done, tick())
      entity.replace(At{entity.get<At>().x + velocity.x, entity.get<At>().y + velocity.y});
  }
};

inline At held(const Player& player, flight::Game::Entity entity) {
  return player.client->replica().find(entity.id()).value().get<At>();  // NOLINT(bugprone-unchecked-optional-access)
}

/// Whether it has more in its state than the number in front of the blocks.
inline bool has_blocks(const Packet& packet) { return protocol::bytes_of(parse(packet).state()).size() > 2; }

}  // namespace tickflock::testing
