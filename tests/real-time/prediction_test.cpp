#include <set>

#include "tests/real-time/support.hpp"

namespace tickflock::testing {
namespace {

using Prediction = Race;

TEST_F(Prediction, AKeyShowsWithinATickAndOnlyWhileItIsOn) {
  Racer& ada = join();
  ada.stick.x = 1;
  server.tick(1);
  ada.frame(server.now() + 4ms);
  EXPECT_GT(ada.drawn(1).value_or(Place()).x, 0);
  EXPECT_EQ(car(ada).get<Place>().x, 0);

  server.run(1s);
  EXPECT_GT(ada.drawn(1).value_or(Place()).x, car(ada).get<Place>().x);
  ada.scene.set_prediction(false);
  server.tick(1);
  EXPECT_LT(ada.drawn(1).value_or(Place{100}).x, car(ada).get<Place>().x);
  EXPECT_EQ(ada.scene.why_not_predicting(), "it is switched off");
}

TEST_F(Prediction, AnUndisturbedPlayerIsNeverCorrected) {
  Racer& ada = join({.latency = 75ms, .jitter = 20ms});
  Racer& bob = join();
  Random random(5);
  ada.player.path->to_client = [&](Packet&) { return !random.chance(0.2); };
  const std::uint64_t before = ada.scene.corrections();
  for (std::uint32_t tick = 1; tick <= 2000; ++tick, server.tick()) {
    for (Racer* racer : {&ada, &bob})
      racer->stick = {static_cast<float>(random.between(-1, 1)), random.chance(0.3) ? tick : 0};
  }
  EXPECT_EQ(ada.scene.why_not_predicting(), "");
  EXPECT_EQ(ada.scene.corrections(), before);
}

TEST_F(Prediction, ACorrectionIsCountedOnceAndDrawnSmoothly) {
  Racer& ada = join();
  const std::uint64_t before = ada.scene.corrections();
  std::vector<float> xs{0};
  ada.on_drawn = [&] { xs.push_back(ada.drawn(1).value_or(Place()).x); };
  car(ada).replace(Place{2, 0});
  server.run(2s);
  EXPECT_EQ(ada.scene.corrections(), before + 1);
  EXPECT_EQ(xs.back(), 2);
  for (std::size_t at = 1; at < xs.size(); ++at) EXPECT_NEAR(xs[at] - xs[at - 1], 0.11, 0.111);
}

TEST_F(Prediction, AShellShowsAtOnceAndStaysOneEntityWhenTheServersComes) {
  Racer& ada = join();
  int added = 0;
  const auto listening = ada.scene.replica().on_add([&](Replica::Entity) { ++added; });
  ada.stick.shot = 1;
  server.tick(1);
  ASSERT_EQ(ada.drawn_shells().size(), 1);
  EXPECT_EQ(ada.drawn_shells()[0].car, car(ada).id());
  EXPECT_TRUE(server.world().game.group<race::Shell>().empty());
  const auto shell = [&] { return ada.scene.replica().entities().back(); };
  EXPECT_FALSE(shell().server_id());
  server.tick(12);
  EXPECT_EQ(shell().server_id(), server.world().game.group<race::Shell>().single().id());
  EXPECT_TRUE(ada.scene.replica().find(shell().server_id()));
  server.run(2s);
  EXPECT_EQ(added, 1);
  EXPECT_THAT(ada.drawn_shells(), IsEmpty());
}

TEST_F(Prediction, AShellThatTheServerDidNotMakeIsTakenBack) {
  Racer& ada = join();
  car(ada).add(race::Stalled{});
  ada.stick.shot = 1;
  server.tick(2);
  EXPECT_EQ(ada.drawn_shells().size(), 1);
  server.tick(9);
  EXPECT_THAT(ada.drawn_shells(), IsEmpty());
}

TEST_F(Prediction, EffectsFireOnceAndNoShellIsDoubledThoughEveryTickRollsBack) {
  Racer& ada = join({.latency = 75ms, .jitter = 20ms, .loss = 0.2});
  Racer& bob = join(lossy_link);
  std::array<std::vector<std::uint32_t>, 2> heard;
  for (Racer* racer : {&ada, &bob}) {
    auto& own = heard.at(racer->id() - 1);
    racer->scene.on_event<race::Fired>([&own](const race::Fired& fired) { own.push_back(fired.shot); }).detach();
    racer->on_drawn = [racer] {
      std::set<std::uint32_t> seen;
      for (const race::Shell& shell : racer->drawn_shells()) EXPECT_TRUE(seen.insert(shell.shot).second) << shell.shot;
    };
  }
  std::vector<std::uint32_t> pressed;
  for (std::uint32_t tick = 1; tick <= 3000; ++tick, server.tick()) {
    if (tick % 4 == 0) ada.stick.shot = pressed.emplace_back(tick);
    car(ada).replace(Place{static_cast<float>(tick % 7), 0});
  }
  server.run(3s);
  EXPECT_GT(ada.scene.corrections(), 1500);
  EXPECT_THAT(heard, Each(pressed));
  EXPECT_THAT(ada.drawn_shells(), IsEmpty());
  EXPECT_THAT(bob.drawn_shells(), IsEmpty());
}

TEST_F(Prediction, AnEffectThatACorrectionPutsOffFiresOnce) {
  Racer& ada = join();
  int bursts = 0;
  const auto listening = ada.scene.on_event<race::Burst>([&](const race::Burst&) { ++bursts; });
  const auto shells = server.world().game.group<race::Shell>();
  for (std::uint32_t age = 0; age < race::shell_ticks; ++age) {
    ada.stick.shot = age + 1;
    ASSERT_TRUE(server.run_until([&] { return !shells.empty(); }));
    server.tick(age);
    shells.single().patch<race::Shell>([](race::Shell& shell) { shell.ticks_left += 3; });
    server.run(2s);
    EXPECT_EQ(std::exchange(bursts, 0), 1) << age;
  }
}

TEST_F(Prediction, AnEntityThatChangesHandsIsDrawnOnceByBoth) {
  const Racer& ada = join();
  const Racer& bob = join();
  const auto ball = server.world().game.create(race::Driver{1}, Place{3, 3});
  for (const PlayerId owner : {2U, 0U, 1U}) {
    ball.replace(race::Driver{owner}).replace(Place{static_cast<float>(owner), 3});
    server.run(2s);
    for (const Racer* racer : {&ada, &bob}) {
      EXPECT_EQ(racer->scene.replica().size(), 3);
      const auto drawn = racer->scene.replica().find(ball.id());
      EXPECT_TRUE(drawn && drawn->get<Place>() == ball.get<Place>()) << owner;
    }
  }
}

TEST_F(Prediction, APlayerWhoOwnsTooMuchIsToldAndStillSeesItAll) {
  const Racer& ada = join();
  for (int made = 0; made < 3000; ++made) server.world().game.create(race::Driver{1}, Place{20, 20});
  server.run(3s);
  EXPECT_THAT(ada.scene.why_not_predicting(), HasSubstr("more predicted state than the server sends"));
  EXPECT_EQ(ada.scene.replica().size(), 3001);
  for (const auto entity : server.world().game.entities()) {
    if (!entity.has<race::Car>()) entity.destroy();
  }
  server.run(3s);
  EXPECT_EQ(ada.scene.why_not_predicting(), "");
  EXPECT_EQ(ada.scene.replica().size(), 1);
}

TEST_F(Prediction, NoInputIsPredictedThatTheGameDoesNotRun) {
  server.world().set_policy({.spectators = 1});
  const Racer& spectator = racers.emplace_back(server.join({.spectator = true}));
  server.run(2s);
  auto& inside = internals(server);
  inside.tick_room = [&] { inside.room->tick(inside.now, true); };
  const Racer& early = join();
  EXPECT_EQ(spectator.scene.why_not_predicting(), "the server's state has not come yet");
  EXPECT_EQ(early.scene.why_not_predicting(), "the server's state has not come yet");
  inside.tick_room = [&] { inside.room->tick(inside.now); };
  server.run(2s);
  EXPECT_EQ(early.scene.why_not_predicting(), "");
}

}  // namespace
}  // namespace tickflock::testing
