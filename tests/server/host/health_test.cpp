// When a room calls for a restart of the server, on made-up time.
#include "server/host/admin/health.hpp"

#include <gtest/gtest.h>

namespace tickflock::admin {
namespace {

using namespace std::chrono_literals;

constexpr Time start = Time() + 1h;

TEST(Health, ATickThatDoesNotEndIsStuckWhateverTheDiskDoes) {
  const host::RoomStatus ticking{.open = true, .last_tick = start, .busy_since = start};
  for (const bool disk_hangs : {false, true}) {
    EXPECT_FALSE(is_stuck(ticking, start + 1s, disk_hangs));
    EXPECT_TRUE(is_stuck(ticking, start + 3s, disk_hangs));
  }
}

TEST(Health, ARoomThatOnlyWaitsForItsTurnIsNotStuck) {
  EXPECT_FALSE(is_stuck({.open = true, .last_tick = start}, start + 1h, false));
}

TEST(Health, ARoomThatDoesNotOpenIsStuckAfterAMinuteUnlessTheDiskHangs) {
  const host::RoomStatus opening{.busy_since = start};
  const host::RoomStatus failed_main{.last_tick = start};
  for (const host::RoomStatus& room : {opening, failed_main}) {
    EXPECT_FALSE(is_stuck(room, start + 59s, false));
    EXPECT_TRUE(is_stuck(room, start + 61s, false));
    EXPECT_FALSE(is_stuck(room, start + 1h, true));
  }
}

}  // namespace
}  // namespace tickflock::admin
