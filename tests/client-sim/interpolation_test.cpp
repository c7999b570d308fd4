#include <movers.hpp>
#include <set>
#include <tickflock/mirror.hpp>

#include "tests/support/lab_scene.hpp"

namespace tickflock::testing {
namespace {

using lab::At;

class Interpolation : public ::testing::Test {
 protected:
  Interpolation() {
    scene.on_frame = [this](Time now) {
      mirror.update(now);
      if (const auto only = shown.group<At>().single()) xs.push_back(only.get<At>().x);
      if (const auto only = shown.group<lab::Everything>().single()) turns.push_back(only.get<lab::Everything>().turn);
    };
  }

  void walk(lab::Game::Entity entity, int ticks) {
    for (int tick = 0; tick < ticks; ++tick, scene.tick()) entity.patch<At>([](At& at) { at.x += 1; });
  }

  /// The share of frames in which it moved by a quarter of a tick's step, give or take the clock's drift.
  [[nodiscard]] double smooth_share() const {
    double smooth = 0;
    for (std::size_t at = 1; at < xs.size(); ++at) smooth += std::abs(xs[at] - xs[at - 1] - 0.25) < 0.03 ? 1 : 0;
    return smooth / static_cast<double>(xs.size() - 1);
  }

  LabScene scene;
  Player& player = scene.join();
  lab::Game shown;
  Mirror<lab::Game> mirror{player.client->replica(), shown};
  std::vector<float> xs, turns;
};

TEST_F(Interpolation, MovesEvenlyBetweenTicksAndLagsLittleOnACleanLink) {
  const auto entity = scene.game().create(At{});
  walk(entity, 30);
  xs.clear();
  walk(entity, 30);
  EXPECT_EQ(smooth_share(), 1);
  EXPECT_LT(entity.get<At>().x - xs.back(), 1.5);
}

TEST_F(Interpolation, TheDelayGrowsToHideJitterAndLoss) {
  player.path->conditions = {.latency = 60ms, .jitter = 30ms, .loss = 0.05};
  const auto entity = scene.game().create(At{});
  walk(entity, 150);
  xs.clear();
  walk(entity, 150);
  EXPECT_GT(smooth_share(), 0.93);
}

TEST_F(Interpolation, NothingSlidesOnSpawnOnEnteringTheViewOrAfterARest) {
  player.client->set_view({-40, -40, 40, 40});
  const auto entity = scene.game().create(At{30, 0});
  scene.run(1s);
  entity.replace(At{400, 0});
  scene.tick(2);
  entity.replace(At{-30, 0});
  scene.run(1400ms);
  EXPECT_THAT(xs, ::testing::Each(::testing::AnyOf(30, -30)));
  xs.clear();
  walk(entity, 1);
  scene.tick(3);
  EXPECT_EQ(xs.back(), -29);
  for (std::size_t at = 1; at < xs.size(); ++at) EXPECT_LT(xs[at] - xs[at - 1], 0.3);
}

TEST_F(Interpolation, AnglesGoTheShortWayRound) {
  const auto entity = scene.game().create(lab::Everything{.turn = 340});
  scene.run(1s);
  entity.replace(lab::Everything{.turn = 20});
  scene.run(1s);
  EXPECT_THAT(turns, ::testing::Each(::testing::AnyOf(::testing::Gt(339), ::testing::Lt(21))));
  EXPECT_GE(std::set(turns.begin(), turns.end()).size(), 5);
}

TEST_F(Interpolation, TheMirrorFollowsRemovals) {
  const auto entity = scene.game().create(At{}, lab::Glowing{});
  scene.tick(2);
  entity.remove<lab::Glowing>();
  scene.tick(2);
  EXPECT_FALSE(shown.entities().single().has<lab::Glowing>());
  entity.destroy();
  scene.tick(2);
  EXPECT_EQ(shown.size(), 0);
}

TEST_F(Interpolation, AResumeDoesNotPlayBackWhatHappenedMeanwhile) {
  const auto entity = scene.game().create(At{});
  scene.run(1s);
  player.path->blackout = true;
  entity.replace(At{20, 0});
  scene.run(6s);
  player.path->blackout = false;
  EXPECT_CONVERGES(scene, player);
  scene.run(1s);
  EXPECT_THAT(xs, ::testing::Each(::testing::AnyOf(0, 20)));
  EXPECT_EQ(xs.back(), 20);
}

TEST(TypedClient, IsRefusedByAnotherGameWithTheReason) {
  LabScene scene;
  const Goodbye goodbye = scene.join({.schema = &movers::Types::schema()}).client->goodbye();
  EXPECT_EQ(goodbye.reason, Reason::other_game);
  EXPECT_THAT(goodbye.text, HasSubstr("it runs lab, not movers"));
}

}  // namespace
}  // namespace tickflock::testing
