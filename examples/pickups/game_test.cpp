#include "game.hpp"

#include <gtest/gtest.h>

#include <tickflock/testing.hpp>

TEST(Pickups, ARoundIsWonOnceOnABadLinkAcrossARestart) {
  using namespace pickups;
  tickflock::testing::Fixture<Types> server([](World& world) { set_up(world, {.pickups = 200, .goal = 5}); });
  const auto& ada = server.join({}, {.latency = std::chrono::milliseconds(100), .loss = 0.2});
  std::vector<RoundWon> wins;
  const auto listening = ada.client->on_event<RoundWon>([&](const RoundWon& win) { wins.push_back(win); });

  ada.client->send(Rename{"Ada"});
  const auto start = server.world().game.group<Player>().single().get<Position>();
  ada.client->send(Steer{-start.x, -start.y});
  ASSERT_TRUE(server.run_until([&] { return server.world().game.get<Round>().number == 2; }));
  server.world().game.group<Player>().single().remove<Velocity>();
  server.restart(server.save());

  ASSERT_TRUE(server.run_until([&] { return !wins.empty(); }));
  EXPECT_TRUE(server.converge(ada)) << server.difference(*ada.client);
  EXPECT_EQ(wins, (std::vector{RoundWon{1, server.world().game.group<Player>().single().id(), "Ada"}}));
}
