#include "server/testing/internals.hpp"
#include "tests/support/movers_scene.hpp"

namespace tickflock::testing {
namespace {

using movers::Position;

void send_all_to(MoversScene& scene, float x, float y, std::size_t every = 1) {
  const auto all = scene.movers();
  for (std::size_t at = 0; at < all.size(); at += every) all[at].replace(movers::Move{x, y});
}

TEST(Convergence, PlayersOnABadLinkAndALateJoinerAllMatch) {
  MoversScene scene;
  std::vector<Player*> players;
  players.reserve(7);
  Random random(7);
  const auto anywhere = [&] { return static_cast<float>(random.between(-32, 32)); };
  for (int count = 0; count < 6; ++count) players.push_back(&scene.connect({}, bad_link));
  for (int round = 0; round < 20; ++round) {
    for (const Player* player : players) (round % 2 == 0 ? right_click : left_click)(*player, anywhere(), anywhere());
    scene.run(400ms);
  }
  players.push_back(&scene.join({}, bad_link));
  for (const Player* player : players) EXPECT_TRUE(check(scene, *player->client).matched);
  ASSERT_TRUE(scene.run_until_still());
  EXPECT_EQ(scene.movers().size(), 60);
  for (const Player* player : players) EXPECT_CONVERGES(scene, *player);
  EXPECT_GT(players[0]->path->lost * players[0]->path->duplicated * players[0]->path->reordered, 0);
}

TEST(Convergence, TheCheckFailsWhenAnUpdateIsWithheldAtRest) {
  MoversScene scene({.scatter = 50});
  const Player& player = scene.join();
  EXPECT_TRUE(check(scene, *player.client).matched);
  player.path->to_client = [](Packet& packet) { return withhold_state(packet), true; };
  scene.movers()[7].patch<Position>([](Position& position) { position.x += 1.0F / 128; });
  scene.run(1s);
  player.path->to_client = nullptr;
  EXPECT_FALSE(check(scene, *player.client).matched);
}

TEST(Convergence, TheCheckFailsWhenAnUpdateIsWithheldInMotion) {
  MoversScene scene({.scatter = 50}, world_of(1024));
  scene.shake();
  const Player& player = scene.join();
  send_all_to(scene, 512, 512);
  EXPECT_TRUE(check(scene, *player.client).matched);
  // Only the very tick that is checked lacks its update.
  player.path->to_client = [](Packet& packet) {
    if (parse(packet).checksum() != nullptr) withhold_state(packet);
    return true;
  };
  EXPECT_FALSE(check(scene, *player.client).matched);
  EXPECT_EQ(scene.world().game.group<movers::Move>().size(), 50);
}

TEST(Convergence, TenThousandAtRestCostOnlyKeepAlivesAndOneThatMovesIsAllThatIsSent) {
  MoversScene scene({.scatter = 10'000});
  const Player& player = scene.join();
  EXPECT_CONVERGES(scene, player);
  scene.run(1s);
  std::size_t largest_state = 0;
  player.path->to_client = [&](Packet& packet) {
    largest_state = std::max(largest_state, protocol::bytes_of(parse(packet).state()).size());
    return true;
  };
  const Client::Stats rested = player.client->stats();
  scene.run(10s);
  const Client::Stats later = player.client->stats();
  EXPECT_LT(later.bytes_received - rested.bytes_received +
                ((later.packets_received - rested.packets_received) * protocol::dtls_overhead_bytes),
            200 * 10);
  EXPECT_EQ(largest_state, 0);

  const auto mover = scene.movers()[1234];
  const auto listening =
      player.client->replica().on_change([&](Replica::Entity changed, auto) { EXPECT_EQ(changed.id(), mover.id()); });
  mover.replace(movers::Move{-mover.get<Position>().x, 32});
  scene.tick(13);  // the order and two heartbeats
  EXPECT_EQ(player.client->stats().updates - rested.updates, 13);
  EXPECT_LE(largest_state, 16);
}

TEST(Convergence, ASpritesNameCrossesTheWireOnce) {
  MoversScene scene({.scatter = 500});
  const Player& player = scene.join();
  int mentions = 0;
  player.path->to_client = [&](Packet& packet) { return mentions += contains(packet, "Sprite2") ? 1 : 0, true; };
  send_all_to(scene, 0, 0);
  ASSERT_TRUE(scene.run_until_still());
  EXPECT_CONVERGES(scene, player);
  EXPECT_EQ(mentions, 1);
}

TEST(Scenario, ALostOrLateFinalUpdateStillEndsAtTheTruePosition) {
  MoversScene scene;
  const Player& player = scene.join();
  right_click(player, 0, 0);
  left_click(player, 2, 0);
  scene.tick(10);
  std::vector<Packet> held;
  player.path->to_client = [&](Packet& packet) { return held.push_back(packet), false; };
  scene.tick(10);
  player.path->to_client = nullptr;
  EXPECT_CONVERGES(scene, player);
  player.path->injected.assign(held.rbegin(), held.rend());
  scene.tick();
  EXPECT_EQ(scene.difference(*player.client), "");
  EXPECT_EQ(player.client->replica().entities().at(0).get<movers::Sprite>().name, "Sprite2");
}

TEST(Scenario, ABigJoinUnderLossCompletesWithinFiveSecondsAndOthersMissNoTick) {
  MoversScene scene({.scatter = 20'000}, world_of(256));
  scene.shake();
  const Player& resident = scene.join();
  EXPECT_CONVERGES(scene, resident);
  send_all_to(scene, 128, 128, 10);
  scene.run(2s);
  const Player& joiner = scene.connect({}, {.latency = 25ms, .loss = 0.1});
  EXPECT_TRUE(scene.run_until(
      [&] {
        EXPECT_TRUE(resident.client->replica().whole() && resident.client->replica().tick() == scene.world().tick());
        return joiner.client->replica().size() == 20'000;
      },
      5s));
  EXPECT_LT(joiner.client->stats().bytes_received, 1'500'000);
}

TEST(Scenario, TenThousandMoversPilingOnOnePointKeepAdvancingUnderLoss) {
  MoversScene scene({.scatter = 10'000}, world_of(48));
  scene.shake();
  const Player& player = scene.join({}, {.latency = 25ms, .loss = 0.1});
  EXPECT_CONVERGES(scene, player);
  send_all_to(scene, 5, 5);
  scene.run(2s);
  for (int second = 0; second < 3; ++second, scene.run(1s)) {
    Tick oldest = scene.world().tick();
    for (const auto mover : scene.world().game.group<movers::Move>())
      oldest = std::min(oldest, player.client->replica().find(mover.id()).value().tick());
    EXPECT_LT(scene.world().tick() - oldest, 30);
  }
  ASSERT_TRUE(scene.run_until_still());
  EXPECT_CONVERGES(scene, player);
}

TEST(Scenario, AClientThatStopsReadingSkipsToThePresent) {
  MoversScene scene({.scatter = 5000}, world_of(512));
  scene.shake();
  const Player& player = scene.join();
  send_all_to(scene, 256, 256);
  scene.run(3s);
  const std::uint64_t before = scene.bytes_sent();
  scene.run(1s);
  const std::uint64_t per_second = scene.bytes_sent() - before;
  player.path->stalled = true;
  scene.run(5s);
  EXPECT_LT(scene.bytes_sent() - before - per_second, per_second * 3);
  player.path->stalled = false;
  EXPECT_TRUE(scene.converge(player, 2s)) << scene.difference(*player.client);
  EXPECT_FALSE(scene.world().game.group<movers::Move>().empty());
}

TEST(Scenario, OnASlowLinkEachOfAThousandMoversIsRefreshedWithinTwoSeconds) {
  MoversScene scene({.scatter = 1000}, world_of(256));
  scene.shake();
  const auto keep_moving = [&](int second) {
    send_all_to(scene, second % 4 < 2 ? 500.0F : -500.0F, second % 8 < 4 ? 300.0F : -300.0F);
  };
  const Player& player = scene.connect({}, {.latency = 20ms, .bits_per_second = 256'000});
  for (int second = 0; second < 30; ++second) {
    keep_moving(second);
    scene.run(1s);
    if (second < 2) continue;
    ASSERT_EQ(player.client->replica().size(), 1000) << second;
    for (const Replica::Entity mover : player.client->replica().entities())
      ASSERT_LE(scene.world().tick() - mover.tick(), 60) << second;
  }
  EXPECT_EQ(player.client->stats().reconnects, 0);
  EXPECT_LT(player.client->stats().round_trip, 300ms);
}

TEST(Budget, RandomLossDoesNotLowerItButSustainedHeavyLossDoes) {
  MoversScene scene({.scatter = 1500}, world_of(2048));
  scene.shake();
  const Player& wireless = scene.join({}, bad_link);
  const Player& broken = scene.join({}, {.latency = 20ms});
  const auto budget = [&](const Player& player) {
    return internals(scene).room->sessions().at(player.client->welcome().player).peer->budget().bytes_per_second();
  };
  const double first = budget(wireless);
  send_all_to(scene, 1024, 1024);
  broken.path->conditions.loss = 0.55;
  scene.run(12s);
  EXPECT_GE(budget(wireless), first);
  EXPECT_LT(budget(broken), first / 2);
}

TEST(Budget, ALongerRouteIsNotMistakenForAQueue) {
  MoversScene scene({.scatter = 1500}, world_of(2048));
  scene.shake();
  const Player& player = scene.join({}, {.latency = 5ms});
  send_all_to(scene, 1024, 1024);
  scene.run(3s);
  player.path->conditions.latency = 100ms;
  scene.run(5s);
  const std::uint64_t before = player.client->stats().updates;
  scene.run(1s);
  EXPECT_GT(player.client->stats().updates - before, 1500 * 28);
}

TEST(Budget, WhatIsNearGoesFirstAndNothingStarves) {
  MoversScene scene({.scatter = 4000}, {.settings = {.world_size = 256, .max_bytes_per_second = 12'000}});
  const Player& player = scene.join();
  EXPECT_CONVERGES(scene, player);
  std::map<ecs::EntityId, int> updates;
  const auto listening =
      player.client->replica().on_change([&](Replica::Entity mover, auto) { ++updates[mover.id()]; });
  for (int tick = 0; tick < 300; ++tick, scene.tick()) {
    for (const auto mover : scene.movers())
      mover.patch<Position>([&](Position& position) { position.x += tick % 2 == 0 ? 0.1F : -0.1F; });
  }
  const auto updates_nearest = [&](float x, float y) {
    return updates[std::ranges::min(scene.movers(), {}, [&](auto mover) {
                     return std::hypot(mover.template get<Position>().x - x, mover.template get<Position>().y - y);
                   }).id()];
  };
  EXPECT_EQ(updates.size(), 4000);
  EXPECT_GT(updates_nearest(0, 0), 2 * updates_nearest(128, 128));
}

TEST(SharedEncoding, ManyClientsCostNoMoreBlocksThanTheirDistinctBaselines) {
  MoversScene scene({.scatter = 30}, world_of(32));
  scene.shake();
  for (int count = 0; count < 40; ++count) scene.join();
  scene.run(1s);
  const auto encoded = [&] { return internals(scene).room->replicator().encoder().blocks_encoded(); };
  const std::uint64_t before = encoded();
  send_all_to(scene, 1000, 0);
  scene.tick(20);
  EXPECT_GE(encoded() - before, 20);
  EXPECT_LE(encoded() - before, 20 * 4);
}

}  // namespace
}  // namespace tickflock::testing
