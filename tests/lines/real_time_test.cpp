// What lag compensation and prediction make of lines.
#include <gliding.hpp>
#include <map>
#include <tickflock/history.hpp>
#include <tickflock/scene.hpp>

#include "tests/support/scenes.hpp"

namespace tickflock::testing {
namespace {

using gliding::Glider, gliding::Stick, gliding::Target;
using GlidingWorld = World<gliding::Types>;

/// The rules that a client predicts.
class GlideSystem final : public ecs::System {
 public:
  explicit GlideSystem(GlidingWorld& world) : world_(world) {}

  void execute() override {
    for (const auto input : world_.input.group<Stick>()) {
      for (const auto glider : world_.game.group<Glider>()) {
        const float climb = glider.get<Glider>().climb + (input.get<Stick>().turn / 32);
        glider.replace(Glider{glider.get<Glider>().height + climb, climb});
      }
    }
  }

 private:
  GlidingWorld& world_;
};

/// Notes where each input's sender was drawing the target.
class SightSystem final : public ecs::System {
 public:
  SightSystem(GlidingWorld& world, std::map<double, float>& seen) : world_(world), seen_(seen) {}

  void execute() override {
    for (const auto input : world_.input.group<Stick>()) {
      for (const auto target : world_.game.group<Target>()) {
        if (const std::optional<Target> at = past_.seen_by(input, target))
          seen_[input.get<tickflock::detail::Seen>().tick] = at->x;
      }
    }
  }

 private:
  GlidingWorld& world_;
  std::map<double, float>& seen_;
  History<Target> past_{world_};
};

class RealTimeLines : public ::testing::TestWithParam<unsigned> {
 protected:
  static VirtualNetwork::Options options() { return {.settings = {.tick_rate = 60, .send_rate = GetParam()}}; }
};

TEST_P(RealTimeLines, AHistoryGivesWhatWasDrawnAndNotTheTruth) {
  std::map<double, float> seen;
  Fixture<gliding::Types> server([&](GlidingWorld& world) { world.systems.add<SightSystem>(world, seen); }, options());
  Client& client = *server.join({}, {.latency = 50ms}).client;
  const auto target = server.world().game.create(Target{});
  Scene scene(client);
  std::map<double, float> drawn;
  server.on_frame = [&](Time now) {
    scene.update(now);
    client.set_input(Stick{});
    if (const auto shown = scene.replica().find(target.id())) drawn[scene.tick()] = shown->get<Target>().x;
  };
  server.run(3s);
  seen.clear();
  for (int tick = 0; tick < 600; ++tick, server.tick()) {
    if (tick % 100 < 80) target.replace(Target{std::sin(static_cast<float>(tick) / 40) / 2});
  }

  ASSERT_GT(seen.size(), 500);
  for (const auto& [tick, x] : seen) {
    // An input gives its moment to 1/64 of a tick.
    const auto frame = drawn.lower_bound(tick - (1.0 / 64));
    ASSERT_NEAR(frame->first, tick, 1.0 / 64);
    ASSERT_NEAR(x, frame->second, 0.25 / 128) << tick;
  }
}

TEST_P(RealTimeLines, PredictedStateIsExactWhateverItsTolerance) {
  const auto add_rules = [](GlidingWorld& world) { world.systems.add<GlideSystem>(world); };
  Fixture<gliding::Types> server(add_rules, options());
  Client& client = *server.join({}, {.latency = 50ms}).client;
  const auto glider = server.world().game.create(gliding::Pilot{1}, Glider{});
  Scene scene(client, add_rules);
  Stick stick;
  server.on_frame = [&](Time now) {
    client.set_input(stick);
    client.update(now);
    scene.update(now);
  };
  server.run(3s);
  const std::uint64_t corrections = scene.corrections();
  for (const float turn : {0.5F, -1.0F, 0.25F, 1.0F}) {
    stick.turn = turn;
    server.run(1s);
  }
  EXPECT_GT(std::abs(glider.get<Glider>().height), 1);
  EXPECT_EQ(scene.why_not_predicting(), "");
  EXPECT_EQ(scene.corrections(), corrections);
  EXPECT_EQ(client.stats().inputs_missed, 0);
}

INSTANTIATE_TEST_SUITE_P(SendRates, RealTimeLines, ::testing::Values(60, 25, 20));

TEST(TwoInputs, APressHasTheAimThatTheOtherTableGetsInItsFrame) {
  std::vector<float> aims;
  Fixture<gliding::Types> server([&](GlidingWorld& world) {
    world.input
        .on_destroying([&](gliding::Input::Entity input) {
          if (input.has<gliding::Trigger>() && input.get<gliding::Trigger>().pulled)
            aims.push_back(input.get<Stick>().turn);
        })
        .detach();
  });
  Client& client = *server.join().client;
  client.set_input(Stick{0.25F});
  server.run(2s);
  client.set_input(gliding::Trigger{true});
  client.set_input(Stick{0.5F});
  server.run(1s);
  EXPECT_EQ(aims, std::vector{0.5F});
}

}  // namespace
}  // namespace tickflock::testing
