#pragma once

#include "tests/support/bazaar_game.hpp"
#include "tests/support/scenes.hpp"

namespace tickflock::testing {

/// The bazaar game with one player.
class BazaarTest : public ::testing::Test {
 protected:
  [[nodiscard]] Replica::Entity held(bazaar::Game::Entity entity) const {
    return client.replica().find(entity.id()).value();
  }

  /// The bytes of state and of the stream in the largest packet, or in all, that a change takes until all is quiet.
  struct Cost {
    std::size_t largest = 0, total = 0;
  };
  Cost cost_of(const std::function<void()>& change) {
    EXPECT_CONVERGES(scene, player);
    scene.run(1s);
    Cost cost;
    player.path->to_client = [&](const Packet& packet) {
      const std::size_t bytes =
          protocol::bytes_of(parse(packet).state()).size() + protocol::bytes_of(parse(packet).stream()).size();
      cost = {std::max(cost.largest, bytes), cost.total + bytes};
      return true;
    };
    change();
    scene.run(1s);
    EXPECT_EQ(scene.difference(client), "");
    player.path->to_client = nullptr;
    return cost;
  }

  Fixture<bazaar::Types> scene{bazaar::set_up, world_of(1024)};
  bazaar::Game& game = scene.world().game;
  Player& player = scene.join();
  Client& client = *player.client;
};

}  // namespace tickflock::testing
