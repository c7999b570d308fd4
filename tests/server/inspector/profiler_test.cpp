#include "server/testing/internals.hpp"
#include "tests/support/bazaar_game.hpp"
#include "tests/support/movers_scene.hpp"

namespace tickflock::testing {
namespace {

template <class C>
std::uint64_t bits_of(const host::ClientProfile& profile) {
  return profile.blocks.component_bits.at(tickflock::detail::type_of<C>().layout.component);
}

std::vector<Packet> packets_of_a_game(bool is_profiled) {
  std::vector<Packet> packets;
  MoversScene scene({.scatter = 200});
  if (is_profiled) internals(scene).room->profile();
  const Player& player = scene.connect({.seed = 1}, bad_link);
  player.path->to_client = [&](const Packet& packet) { return packets.push_back(packet), true; };
  for (int x = 0; x < 20; ++x) right_click(player, static_cast<float>(x), 0);
  left_click(player, -20, 20);
  scene.run(3s);
  return packets;
}

TEST(Profiler, ChangesNoPacket) { EXPECT_EQ(packets_of_a_game(true), packets_of_a_game(false)); }

TEST(Profiler, PutsTheBytesDownToWhatChanged) {
  MoversScene scene({.scatter = 50});
  const Player& ada = scene.join();
  const Player& bob = scene.join();
  scene.run(1s);
  host::Profiler& profiler = internals(scene).room->profile();
  const std::uint64_t before = scene.bytes_sent();
  for (const auto mover : scene.movers()) mover.replace(movers::Direction{mover.get<movers::Direction>().degrees + 90});
  scene.run(1s);
  bob.client->leave();
  scene.run(1s);

  const host::ClientProfile all = profiler.everyone();
  const host::ClientProfile& own = profiler.look_at(ada.client->welcome().player);
  EXPECT_EQ(all.bytes, scene.bytes_sent() - before);
  EXPECT_GE(bits_of<movers::Direction>(own), 50 * 8);
  EXPECT_EQ(bits_of<movers::Position>(all) + bits_of<movers::Sprite>(all), 0);
  EXPECT_EQ(bits_of<movers::Direction>(all), 2 * bits_of<movers::Direction>(own));
  EXPECT_GT(own.blocks.bytes * 8, bits_of<movers::Direction>(own));
  EXPECT_GT(own.bytes, own.blocks.bytes);
}

TEST(Profiler, CountsEventsAndLargeEntitiesForThoseWhoAreSentThem) {
  Fixture<bazaar::Types> scene(bazaar::set_up);
  const Player& ada = scene.join();
  scene.join();
  host::Profiler& profiler = internals(scene).room->profile();
  const host::ClientProfile& own = profiler.look_at(1);
  ada.client->send(bazaar::Offer{.numbers = {1000}});
  scene.run(2s);

  const std::size_t receipt = tickflock::detail::Reflect<bazaar::Receipt>::index;
  ASSERT_EQ(own.recent_events.size(), 1);
  EXPECT_EQ(own.recent_events[0].type, receipt);
  EXPECT_GT(own.event_bytes.at(receipt), own.recent_events[0].table.size());
  EXPECT_THAT(profiler.look_at(2).event_bytes, ::testing::IsEmpty());
  EXPECT_GT(bits_of<bazaar::Bag>(own), 1000 * 4 * 8);
  EXPECT_GT(own.bytes, own.blocks.bytes + own.event_bytes.at(receipt));
}

}  // namespace
}  // namespace tickflock::testing
