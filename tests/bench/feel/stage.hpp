#pragma once

#include <deque>
#include <functional>
#include <tickflock/scene.hpp>
#include <tickflock/testing.hpp>

#include "examples/arena/server/game.hpp"
#include "server/testing/internals.hpp"

// What the measurements of ./dev bench feel share. docs/performance.md gives their methods.
namespace feel {

using namespace std::chrono_literals;
using arena::Vec;
using tickflock::Duration, tickflock::LinkConditions, tickflock::Time;

constexpr unsigned frames_per_second = 60;
constexpr LinkConditions usual_link{.latency = 75ms, .jitter = 20ms, .loss = 0.05};

/// The arena with nothing that hurts or pushes, so that a player is undisturbed.
inline void set_up_peace(arena::World& world) {
  const arena::Arena& arena = world.systems.add<arena::SharedFeature>(world).arena;
  world.input_systems.add<arena::PlayerSystem>(arena);
  world.systems.add<arena::SpawnSystem>(world);
}

/// Calls a function last in every tick.
class Probe final : public arena::ecs::System {
 public:
  explicit Probe(std::function<void()> look) : look_(std::move(look)) {}
  void execute() override { look_(); }

 private:
  std::function<void()> look_;
};

/// The arena on the fixture, with programs that update their clients only when they draw.
class Stage : public tickflock::testing::Fixture<arena::Types> {
 public:
  Stage(void (*set_up)(arena::World&), unsigned tick_rate, std::uint64_t seed = 1)
      : Fixture(set_up, {.settings = {.tick_rate = tick_rate, .seed = seed}}), random(seed) {
    on_frame = [this, part = std::uint64_t{0}, parts = 4 * tick_rate / frames_per_second](Time time) mutable {
      if (++part % parts != 0) return;
      for (const auto& frame : frames) frame(time);
    };
  }

  /// Its frame must update its client.
  tickflock::testing::Player& seat(const LinkConditions& link) {
    tickflock::testing::Player& player = join({}, link);
    player.frozen = true;
    return player;
  }

  /// So that every input is in time, and the server's packets are still lost.
  void lose_only_downwards(tickflock::testing::Path& path) {
    path.to_client = [this, loss = std::exchange(path.conditions.loss, 0)](auto&) { return !random.chance(loss); };
  }

  [[nodiscard]] tickflock::host::InputCounts inputs() const { return internals(*this).room->input_counts(); }

  tickflock::Random random;
  std::deque<std::function<void(Time)>> frames;
};

/// A player at a screen.
class Person {
 public:
  Person(Stage& stage, const LinkConditions& link) : player(stage.seat(link)) {
    stage.frames.emplace_back([this](Time now) {
      if (before_frame) before_frame();
      client.set_input(controls);
      controls.rifle = controls.rocket = false;
      client.update(now);
      scene.update(now);
      if (after_frame) after_frame();
    });
  }

  /// Where it draws its own fighter.
  [[nodiscard]] Vec drawn() const {
    for (const auto entity : scene.replica().entities()) {
      if (entity.has<arena::Health>() && entity.get<arena::Owner>().player == client.welcome().player)
        return arena::vec(entity.get<arena::Position>());
    }
    return {};
  }

  tickflock::testing::Player& player;
  tickflock::Client& client = *player.client;
  tickflock::Scene scene{client, arena::add_shared_systems};
  arena::Controls controls;
  std::function<void()> before_frame, after_frame;
};

/// Runs the server for a client in Node, over standard input and output.
int run_bridge(unsigned tick_rate, unsigned rockets);

}  // namespace feel
