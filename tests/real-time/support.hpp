#pragma once

#include <deque>

#include "server/testing/internals.hpp"
#include "tests/support/race_game.hpp"
#include "tests/support/scenes.hpp"

namespace tickflock::testing {

using race::Place, race::Racer, race::Stick;
using ::testing::Each, ::testing::ElementsAre, ::testing::IsEmpty;

inline constexpr LinkConditions slow_link{.latency = 75ms};
inline constexpr LinkConditions lossy_link{.latency = 75ms, .jitter = 20ms, .loss = 0.05, .duplication = 0.02};

class Race : public ::testing::Test {
 protected:
  explicit Race(const VirtualNetwork::Options& options = {})
      : server([this](race::World& world) { race::set_up(world, log); }, options) {
    server.on_frame = [this](Time now) {
      for (Racer& racer : racers) racer.frame(now);
    };
  }

  /// It has had time to set its clocks.
  Racer& join(const LinkConditions& link = slow_link) {
    Racer& racer = racers.emplace_back(server.join({}, link));
    server.run(3s);
    return racer;
  }

  [[nodiscard]] race::Game::Entity car(const Racer& racer) const { return race::car_of(server.world(), racer.id()); }
  [[nodiscard]] host::InputCounts counts() const { return internals(server).room->input_counts(); }

  /// The presses that the server applied, in order.
  std::vector<std::uint32_t> shots(PlayerId player) {
    std::vector<std::uint32_t> numbers;
    for (const race::Applied& applied : log[player]) {
      if (applied.stick.shot != 0) numbers.push_back(applied.stick.shot);
    }
    return numbers;
  }

  /// Presses the numbers from 1 to `count`, and returns them.
  std::vector<std::uint32_t> fire(Racer& racer, std::uint32_t count, Tick ticks_apart) {
    std::vector<std::uint32_t> numbers;
    while (numbers.size() < count) {
      racer.stick.shot = numbers.emplace_back(numbers.size() + 1);
      server.tick(ticks_apart);
    }
    server.run(2s);
    return numbers;
  }

  race::Log log;
  Fixture<race::Types> server;
  std::deque<Racer> racers;
};

}  // namespace tickflock::testing
