// What is drawn along lines.
#include <tickflock/interpolator.hpp>
#include <tickflock/scene.hpp>

#include "tests/lines/support.hpp"

namespace tickflock::testing {
namespace {

using namespace flight;

/// Draws one entity in each frame, both with an Interpolator and with a Scene.
class Drawing : public ::testing::TestWithParam<unsigned> {
 protected:
  struct Frame {
    double tick;
    float interpolated, in_scene;
  };

  Drawing() {
    sky.on_frame = [this](Time now) {
      interpolator.update(now);
      scene.update(now);
      const auto newest = client.replica().find(kite.id());
      const auto shown = scene.replica().find(kite.id());
      if (newest && shown) frames.push_back({interpolator.tick(), interpolator.get<At>(*newest).x, shown->get<At>().x});
    };
    sky.run(2s);
    frames.clear();
  }

  /// Each frame shows it within so much of where `x_at(tick)` says.
  void expect_drawn(const std::function<double(double)>& x_at, double error) {
    ASSERT_GT(frames.size(), 20);
    for (const Frame& frame : std::exchange(frames, {})) {
      ASSERT_NEAR(frame.interpolated, x_at(frame.tick), error) << frame.tick;
      ASSERT_NEAR(frame.in_scene, x_at(frame.tick), error) << frame.tick;
    }
  }

  /// Flies for a whole number of sends, beginning after one. Returns that tick.
  double fly_straight(int ticks) {
    while (sky.world().tick() % 3 != 0) sky.tick();
    const auto start = static_cast<double>(sky.world().tick());
    sky.fly(kite, {speed, 0}, ticks);
    return start;
  }

  static constexpr float speed = 0.125F;
  Sky sky{{.tick_rate = 60, .world_size = 256, .send_rate = GetParam()}};
  Player& player = sky.join({}, {.latency = 50ms});
  Client& client = *player.client;
  Game::Entity kite = sky.game().create(At{0, 0});
  Interpolator interpolator{client.replica()};
  Scene scene{client};
  std::vector<Frame> frames;
};

TEST_P(Drawing, FollowsTheLineBetweenHeartbeatsAndNeitherStartsEarlyNorOvershoots) {
  for (const double from : {0.0, 90.0 * speed}) {
    const double start = fly_straight(90);
    sky.run(2s);
    expect_drawn([&](double tick) { return from + (speed * std::clamp(tick - start, 0.0, 90.0)); }, step);
  }
}

TEST_P(Drawing, ALostHeartbeatDoesNotShow) {
  int heartbeats = 0;
  player.path->to_client = [&](const Packet& packet) { return has_blocks(packet) || ++heartbeats % 2 == 0; };
  const double start = fly_straight(180);
  expect_drawn([&](double tick) { return speed * std::max(tick - start, 0.0); }, step);
}

TEST_P(Drawing, GoesOnForHalfASecondWhenTheServerFallsSilent) {
  const double start = fly_straight(60);
  player.path->blackout = true;
  sky.fly(kite, {speed, 0}, 120);
  const auto last = static_cast<double>(client.replica().tick() + 30);
  expect_drawn([&](double tick) { return speed * std::max(std::min(tick, last) - start, 0.0); }, step);
}

TEST_P(Drawing, StopsWhereAPausedRoomHas) {
  const double start = fly_straight(63);
  auto& server = internals(sky);
  server.tick_room = [&] { server.room->tick(server.now, true); };
  sky.run(1s);
  EXPECT_EQ(frames.back().in_scene, kite.get<At>().x);
  // The news of the pause comes a tick after the last one.
  expect_drawn([&](double tick) { return speed * std::clamp(tick - start, 0.0, 63.0); }, speed);
}

INSTANTIATE_TEST_SUITE_P(SendRates, Drawing, ::testing::Values(60, 20));

}  // namespace
}  // namespace tickflock::testing
