#include <tickflock/interpolator.hpp>
#include <tickflock/maths.hpp>
#include <tickflock/scene.hpp>

#include "tests/data/support.hpp"

namespace tickflock::testing {
namespace {

using namespace bazaar;
using ThreeDimensions = BazaarTest;

/// About the axis (0.6, 0, 0.8).
wares::Quat turned(float degrees) {
  const float sine = maths::sin_degrees(degrees / 2);
  return {0.6F * sine, 0, 0.8F * sine, maths::cos_degrees(degrees / 2)};
}

double degrees_between(const wares::Quat& a, const wares::Quat& b) {
  const auto dot = [](const wares::Quat& p, const wares::Quat& q) {
    return (double{p.x} * q.x) + (double{p.y} * q.y) + (double{p.z} * q.z) + (double{p.w} * q.w);
  };
  return std::acos(std::min(1.0, std::abs(dot(a, b)) / std::sqrt(dot(a, a) * dot(b, b)))) * 360 / std::numbers::pi;
}

TEST_F(ThreeDimensions, ViewsLieOnTheChosenGround) {
  const auto high = game.create(Place{{0, 400, 0}});
  const auto far = game.create(Place{{0, 0, 400}});
  client.set_view(Rect::around(0, 0, 20, 20));
  scene.run(1s);
  EXPECT_EQ(held(high).get<Place>().at.y, 400);
  EXPECT_FALSE(client.replica().find(far.id()));
  EXPECT_TRUE(check(scene, client).matched);
  far.replace(Place{{0, 0, 5}});
  EXPECT_CONVERGES(scene, player);
}

TEST_F(ThreeDimensions, ARotationIsDrawnAtASteadySpeedTheShortWayRound) {
  constexpr float degrees_per_tick = 100;
  const auto entity = game.create(Facing{turned(0)});
  Interpolator interpolator(client.replica());
  Scene drawn(client);
  const Tick start = scene.world().tick();
  int frames = 0;
  scene.on_frame = [&](Time now) {
    interpolator.update(now);
    drawn.update(now);
    if (drawn.tick() < static_cast<double>(start + 5)) return;
    const wares::Quat truth = turned(static_cast<float>(drawn.tick() - static_cast<double>(start)) * degrees_per_tick);
    for (const wares::Quat turn :
         {interpolator.get<Facing>(held(entity)).turn, drawn.replica().find(entity.id())->get<Facing>().turn}) {
      EXPECT_LT(degrees_between(turn, truth), 0.15);
      EXPECT_NEAR(std::hypot(std::hypot(turn.x, turn.y), turn.z, turn.w), 1, 1e-5);
    }
    ++frames;
  };
  for (int tick = 1; tick < 40; ++tick) {
    // A rotation and its negative are the same, and a game may give either.
    entity.replace(Facing{turned((static_cast<float>(tick) * degrees_per_tick) + (tick % 2 == 0 ? 360.0F : 0.0F))});
    scene.tick();
  }
  scene.on_frame = nullptr;
  EXPECT_GT(frames, 100);
}

TEST_F(ThreeDimensions, ARotationTakesFewBytes) {
  std::vector<Game::Entity> all(20);
  for (Game::Entity& entity : all) entity = game.create(Facing{turned(0)});
  const Cost cost = cost_of([&] {
    for (const Game::Entity entity : all) entity.replace(Facing{turned(170)});
  });
  EXPECT_LE(cost.largest, 5 * all.size());
}

}  // namespace
}  // namespace tickflock::testing
