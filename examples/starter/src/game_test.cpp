// The server, its clients and a bad network run in one thread, on virtual time. A minute of play takes milliseconds.
#include "game.hpp"

#include <gtest/gtest.h>

#include <tickflock/testing.hpp>

namespace starter {
namespace {

TEST(Coins, APlayerOnABadLinkTakesOneAndKeepsItOverARestart) {
  tickflock::testing::Fixture<Types> server(set_up);
  const auto& ada = server.join({}, {.latency = std::chrono::milliseconds(100), .loss = 0.2});
  const auto player = [&] { return server.world().game.group<Score>().single(); };
  ASSERT_TRUE(server.converge(ada));

  player().replace(Position{0, 0}).replace(Score{});
  const Game::Entity coin = server.world().game.create(Coin{}, Position{3, 0});
  ada.client->set_input(Controls{.x = 1});
  ASSERT_TRUE(server.run_until([&] { return !coin.alive(); }));
  ada.client->set_input(Controls{});

  server.restart(server.save());
  EXPECT_GE(player().get<Score>().coins, 1U);
  EXPECT_TRUE(server.converge(ada)) << server.difference(*ada.client);
}

}  // namespace
}  // namespace starter
