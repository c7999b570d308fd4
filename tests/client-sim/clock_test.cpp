#include <gtest/gtest.h>

#include <functional>
#include <vector>

#include "client-sim/core/server_clock.hpp"

namespace tickflock::client {
namespace {

constexpr double tick_ms = 1000.0 / 30;

Time at_ms(double milliseconds) { return Time(from_seconds(milliseconds / 1000)); }

/// How far behind the server's true time it draws, in milliseconds, at each tick.
std::vector<double> delays(const std::function<double(int tick)>& latency_at, int ticks, double clock_ms = 0) {
  ServerClock clock(30);
  std::vector<double> all;
  for (int tick = 1; tick <= ticks; ++tick) {
    const double sent = tick * tick_ms;
    clock.observe(static_cast<Tick>(tick), 0, at_ms(clock_ms + sent + latency_at(tick)));
    all.push_back(sent - (*clock.tick_to_draw(at_ms(clock_ms + sent)) * tick_ms));
  }
  return all;
}

TEST(DrawingClock, TheDelayCoversASteadyLinkWithLittleToSpare) {
  EXPECT_NEAR(delays([](int) { return 20; }, 100).back(), 20 + tick_ms + 4, 0.01);
}

TEST(DrawingClock, TheDelayGrowsWithJitterAndShrinksAfterItByAtMostATenthOfRealTime) {
  const auto all = delays([](int tick) { return tick > 100 && tick <= 300 && tick % 4 == 0 ? 100 : 20; }, 500);
  EXPECT_LT(all[99], 60);
  EXPECT_GT(all[299], 100 + tick_ms);
  EXPECT_LT(all[499], 60);
  for (std::size_t at = 1; at < all.size(); ++at) EXPECT_NEAR(all[at], all[at - 1], (tick_ms / 10) + 1e-4);
}

TEST(DrawingClock, AfterALongStallItJumpsToThePresent) {
  ServerClock clock(30);
  for (Tick tick = 1; tick <= 50; ++tick) clock.observe(tick, 0, at_ms(static_cast<double>(tick) * tick_ms));
  static_cast<void>(clock.tick_to_draw(at_ms(50 * tick_ms)));
  clock.observe(51, 0, at_ms(60'000));
  EXPECT_NEAR(*clock.tick_to_draw(at_ms(60'000)), 50, 1);
}

TEST(DrawingClock, AClockThatIsAnHourWrongChangesNothing) {
  const auto latency = [](int tick) { return 20 + ((tick % 5) * 7); };
  const auto right = delays(latency, 200);
  const auto wrong = delays(latency, 200, 3'600'000);
  for (std::size_t at = 0; at < right.size(); ++at) EXPECT_NEAR(wrong[at], right[at], 1e-3);
}

}  // namespace
}  // namespace tickflock::client
