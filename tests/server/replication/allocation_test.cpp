#include "server/testing/internals.hpp"
#include "tests/support/allocations.hpp"
#include "tests/support/movers_scene.hpp"

namespace tickflock::testing {
namespace {

TEST(Allocation, ASteadyTickOfARoomAllocatesNothing) {
  MoversScene scene({.scatter = 500}, world_of(128));
  std::vector<const Player*> players;
  for (int count = 0; count < 8; ++count) {
    players.push_back(&scene.join());
    for (int mover = 0; mover < 20; ++mover)
      right_click(*players.back(), static_cast<float>(mover - 10), static_cast<float>(count * 4));
  }
  std::uint64_t allocations = 0;
  internals(scene).tick_room = [&] {
    const std::uint64_t before = allocation_count();
    internals(scene).room->tick(scene.now());
    allocations += allocation_count() - before;
  };
  // Back and forth across cells, with orders and checks, until every buffer has reached its size.
  const auto play = [&](int rounds) {
    for (int round = 0; round < rounds; ++round, scene.run(2s)) {
      for (const Player* player : players) left_click(*player, round % 2 == 0 ? 60.0F : -60.0F, 10);
      players[0]->client->check();
    }
  };
  play(40);
  EXPECT_GT(std::exchange(allocations, 0), 0);
  play(6);
  EXPECT_EQ(allocations, 0);
}

}  // namespace
}  // namespace tickflock::testing
