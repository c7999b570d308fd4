// Who is slowed when a thread cannot keep up, on made-up time.
#include <gtest/gtest.h>

#include <deque>
#include <ranges>

#include "server/host/net/overload_meter.hpp"
#include "server/host/net/tick_schedule.hpp"
#include "server/host/net/turn_queue.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;

class OneThread : public ::testing::Test {
 protected:
  struct Room {
    Duration cost;
    TickSchedule schedule;
    OverloadMeter meter;
    int ticks = 0;
  };

  Room& add(Duration cost, int count = 1) {
    for (int made = 0; made < count; ++made) turns.add(&rooms.emplace_back(Room{cost, {now, 30}}), now, {});
    return rooms.back();
  }

  void run(Duration time) {
    for (Room& room : rooms) room.ticks = 0;
    for (const Time end = now + time; now < end;) {
      Room* room = turns.take(now).value_or(nullptr);
      now = room != nullptr ? now + room->cost : turns.next_deadline();
      if (room == nullptr) continue;
      ++room->ticks;
      room->meter.observe(now, room->schedule.advance(now));
      turns.add(room, room->schedule.deadline(), room->cost);
    }
  }

  Time now = Time() + 1h;
  std::deque<Room> rooms;
  TurnQueue<Room*> turns;
};

TEST_F(OneThread, AnIdleRoomCatchesUpBetweenTheTicksOfAVerySlowOne) {
  const Room& slow = add(200ms);
  const Room& idle = add(20us);
  run(20s);
  EXPECT_NEAR(slow.ticks, 100, 1);
  EXPECT_NEAR(idle.ticks, 100 * (1 + TickSchedule::max_catch_up_ticks), 6);
}

TEST_F(OneThread, OnlyTheRoomsThatCauseAnOverloadAreSlowed) {
  const Room& heavy = add(30ms, 10);
  const Room& light = add(1ms, 3);
  run(1s);  // until each one's cost is known
  run(20s);
  EXPECT_NEAR(light.ticks, 600, 2);
  EXPECT_NEAR(heavy.ticks, 60, 2);
  EXPECT_TRUE(heavy.meter.overloaded());
  EXPECT_FALSE(light.meter.overloaded());
}

TEST_F(OneThread, EqualRoomsAreSlowedAlikeAndAHeavyOneStillGetsItsTurns) {
  const Room& heavy = add(100ms);
  add(200us, 200);
  run(20s);
  EXPECT_GE(heavy.ticks, 15);
  // An equal share of the time that is left is 455 ticks.
  EXPECT_GT(std::ranges::min(rooms | std::views::drop(1), {}, &Room::ticks).ticks, 455 * 3 / 4);
}

TEST_F(OneThread, OneStallIsNoOverloadAndARoomRecoversByItself) {
  Room& room = add(3s);
  run(1s);
  room.cost = 1ms;
  for (int second = 0; second < 5; ++second, run(1s)) EXPECT_FALSE(room.meter.overloaded());
  room.cost = 50ms;
  run(4s);
  EXPECT_TRUE(room.meter.overloaded());
  room.cost = 1ms;
  run(4s);
  EXPECT_FALSE(room.meter.overloaded());
  run(10s);
  EXPECT_NEAR(room.ticks, 300, 1);
}

}  // namespace
}  // namespace tickflock::host
