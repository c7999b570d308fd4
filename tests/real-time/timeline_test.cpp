#include <tickflock/mirror.hpp>

#include "tests/real-time/support.hpp"

namespace tickflock::testing {
namespace {

using ::testing::AnyOf;
using Timeline = Race;

TEST_F(Timeline, ATeleportIsAJumpForEveryoneThoughItsPacketIsLost) {
  Racer& ada = join({.latency = 75ms, .jitter = 20ms, .loss = 0.3});
  Racer& bob = join({.latency = 75ms, .jitter = 20ms, .loss = 0.3});
  race::Game mirrored;
  Mirror<race::Game> mirror(bob.client.replica(), mirrored);
  std::vector<float> xs;
  bob.on_drawn = [&] {
    mirror.update(server.now());
    for (const auto entity : mirrored.group<Place>()) xs.push_back(entity.get<Place>().x);
    for (const Racer* racer : {&ada, &bob}) xs.push_back(racer->drawn(1).value_or(Place()).x);
  };
  for (int jump = 1; jump <= 50; ++jump, server.tick(20))
    server.world().teleport(car(ada).replace(Place{jump % 2 == 0 ? 0.0F : 200.0F, 0}));
  EXPECT_THAT(xs, Each(AnyOf(0, 200)));
  EXPECT_GT(std::ranges::count(xs, 200), 1000);
}

TEST_F(Timeline, AnEventsHandlerFindsTheEntityThatItsTickMade) {
  Racer& ada = join(bad_link);
  int found_by_client = 0;
  int found_by_scene = 0;
  const auto one = ada.client.on_event<race::Made>(
      [&](const race::Made& made) { found_by_client += ada.client.replica().find(made.thing) ? 1 : 0; });
  const auto other = ada.scene.on_event<race::Made>(
      [&](const race::Made& made) { found_by_scene += ada.scene.replica().find(made.thing) ? 1 : 0; });
  for (int made = 0; made < 100; ++made, server.tick(3))
    server.world().broadcast(race::Made{server.world().game.create(Place{1, 2}).id()});
  server.run(3s);
  EXPECT_EQ(found_by_client, 100);
  EXPECT_EQ(found_by_scene, 100);
}

TEST_F(Timeline, AThingIsDrawnAllTheWayAndGoesInTheFrameOfItsEvent) {
  Racer& ada = join({.latency = 75ms, .jitter = 20ms});
  const auto thing = server.world().game.create(Place{});
  const ecs::EntityId id = thing.id();
  std::vector<float> xs;
  bool has_exploded = false;
  const auto listening = ada.scene.on_event<race::Made>([&](const race::Made&) { has_exploded = true; });
  ada.on_drawn = [&] {
    const auto drawn = ada.scene.replica().find(id);
    if (drawn) xs.push_back(drawn->get<Place>().x);
    EXPECT_EQ(has_exploded, !drawn && !xs.empty());
  };
  for (int tick = 0; tick <= 20; ++tick, server.tick()) thing.replace(Place{static_cast<float>(tick), 0});
  server.world().broadcast(race::Made{id});
  thing.destroy();
  server.run(1s);
  ASSERT_TRUE(has_exploded);
  EXPECT_LT(xs.front(), 0.3);
  EXPECT_EQ(xs.back(), 20);
}

TEST_F(Timeline, APlayerWhoWasAwayGetsTheEventsButNotTheOldEffects) {
  Racer& ada = join();
  Racer& bob = join();
  int effects = 0;
  int events = 0;
  const auto one = bob.scene.on_event<race::Fired>([&](const race::Fired&) { ++effects; });
  const auto other = bob.scene.on_event<race::Made>([&](const race::Made&) { ++events; });
  bob.player.path->blackout = true;
  server.world().broadcast(race::Made{});
  fire(ada, 30, 10);
  bob.player.path->blackout = false;
  server.run(10s);
  fire(ada, 1, 1);
  EXPECT_EQ(std::pair(events, effects), std::pair(1, 1));
}

TEST_F(Timeline, AHandlerCannotPullTheSceneFromUnderItself) {
  Racer& ada = join();
  std::string error;
  const auto listening = ada.scene.replica().on_add(
      [&](Replica::Entity) { error = error_of<std::logic_error>([&] { ada.client.join_anew(); }); });
  fire(ada, 1, 1);
  EXPECT_THAT(error, HasSubstr("cannot join anew in a scene's handler"));
}

TEST_F(Timeline, AHistoryGivesWhatThePlayerWasDrawing) {
  Racer& ada = join();
  Racer& bob = join();
  ada.stick.x = 1;
  for (std::uint32_t shot = 1; shot <= 20; ++shot) {
    server.tick(7);
    const float drawn = bob.drawn(1).value_or(Place()).x;
    bob.stick.shot = shot;
    ASSERT_TRUE(server.run_until([&] { return log[2].back().stick.shot == shot; }));
    EXPECT_NEAR(log[2].back().first_car.value_or(Place{-1}).x, drawn, 0.02);
    EXPECT_GT(car(ada).get<Place>().x, drawn + 1);
  }
}

TEST_F(Timeline, AHistoryStopsAtTheCapAndAtATeleport) {
  Racer& ada = join();
  join({.latency = 350ms});
  ada.stick.x = 1;
  server.run(2s);
  EXPECT_NEAR(log[2].back().first_car.value_or(Place()).x, car(ada).get<Place>().x - (0.4 * race::speed), 0.05);

  ada.stick.x = 0;
  server.run(1s);
  log.clear();
  server.world().teleport(car(ada).replace(Place{-20, 0}));
  server.run(1s);
  for (const race::Applied& applied : log[2]) EXPECT_EQ(applied.first_car, (Place{-20, 0}));
}

class Throttled : public Race {
 protected:
  Throttled() : Race({.settings = {.world_size = 2048, .max_bytes_per_second = 7'500}}) {}
};

TEST_F(Throttled, AClientThatGetsFiveUpdatesASecondStillDrawsSmoothly) {
  Racer& ada = join();
  Random random(3);
  std::vector<race::Game::Entity> crowd(900);
  const auto any = [&] { return static_cast<float>(random.between(-99, 99)); };
  for (auto& entity : crowd) entity = server.world().game.create(Place{any(), any()});
  race::Game mirrored;
  Mirror<race::Game> mirror(ada.client.replica(), mirrored);
  const auto walk = [&](int ticks) {
    for (int tick = 0; tick < ticks; ++tick, server.tick()) {
      for (const auto entity : crowd) entity.patch<Place>([](Place& place) { place.x += 0.25F; });
    }
  };
  ada.on_drawn = [&] { mirror.update(server.now()); };
  walk(300);

  std::map<ecs::EntityId, float> last_x;
  double drawn = 0;
  double frozen = 0;
  const auto look = [&](ecs::EntityId key, float x) {
    ++drawn;
    frozen += std::exchange(last_x[key], x) == x ? 1 : 0;
  };
  const float watched_y = tickflock::detail::rounded(crowd[0].get<Place>()).y;
  ada.on_drawn = [&] {
    mirror.update(server.now());
    for (const auto entity : mirrored.group<Place>()) {
      if (entity.get<Place>().y == watched_y) look({}, entity.get<Place>().x);
    }
    if (const auto entity = ada.scene.replica().find(crowd[0].id())) look(entity->id(), entity->get<Place>().x);
  };
  const std::uint64_t updates_before = ada.client.stats().updates;
  const std::uint64_t corrections_before = ada.scene.corrections();
  ada.stick.x = 1;
  walk(300);
  EXPECT_NEAR(static_cast<double>(ada.client.stats().updates - updates_before) / 900 / 10, 5, 1.5);
  EXPECT_EQ(drawn, 2 * 4 * 300);
  EXPECT_LT(frozen / drawn, 0.01);
  EXPECT_LT(static_cast<double>(server.world().tick()) - ada.scene.tick(), 20);
  EXPECT_EQ(ada.scene.corrections(), corrections_before);
  EXPECT_EQ(ada.scene.why_not_predicting(), "");
}

}  // namespace
}  // namespace tickflock::testing
