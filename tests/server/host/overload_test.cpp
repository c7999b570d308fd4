// Who is slowed when a thread cannot keep up, on made-up time.
#include <gtest/gtest.h>

#include <deque>

#include "server/host/scheduler/overload_meter.hpp"
#include "server/host/scheduler/tick_schedule.hpp"
#include "server/host/scheduler/turn_queue.hpp"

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
    for (int made = 0; made < count; ++made) turns.add({&rooms.emplace_back(Room{cost, {now, 30}})}, now, {});
    return rooms.back();
  }

  void run(Duration time) {
    for (Room& room : rooms) room.ticks = 0;
    for (const Time end = now + time; now < end;) {
      const auto turn = turns.take(now);
      now = turn ? now + turn->room->cost : turns.next_deadline();
      if (!turn) continue;
      Room& room = *turn->room;
      ++room.ticks;
      room.meter.observe(now, room.schedule.advance(now));
      turns.add(*turn, room.schedule.deadline(), room.cost);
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

TEST_F(OneThread, AnIdleRoomDoesSoHoweverManySlowOnesThereAre) {
  const Room& slow = add(200ms, 10);
  const Room& idle = add(20us);
  run(4s);
  run(20s);
  EXPECT_NEAR(slow.ticks, 10, 1);
  EXPECT_NEAR(idle.ticks, 100 * (1 + TickSchedule::max_catch_up_ticks), 6);
}

TEST_F(OneThread, OnlyTheRoomsThatCauseAnOverloadAreSlowed) {
  const Room& heavy = add(5ms, 60);
  const Room& light = add(200us, 3);
  run(1s);  // until each one's cost is known
  run(20s);
  EXPECT_NEAR(light.ticks, 600, 2);
  EXPECT_NEAR(heavy.ticks, 65, 2);
  EXPECT_TRUE(heavy.meter.overloaded());
  EXPECT_FALSE(light.meter.overloaded());
}

TEST_F(OneThread, EqualRoomsAreSlowedEquallyAndAHeavyOneStillGetsItsTurns) {
  const Room& heavy = add(100ms);
  add(200us, 200);
  run(20s);
  EXPECT_GE(heavy.ticks, 15);
  for (std::size_t at = 2; at < rooms.size(); ++at) EXPECT_NEAR(rooms[at].ticks, rooms[1].ticks, 2);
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
