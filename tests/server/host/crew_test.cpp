#include <deque>
#include <latch>

#include "server/host/scheduler/thread_crew.hpp"
#include "tests/lines/support.hpp"
#include "tests/support/race_game.hpp"

namespace tickflock::testing {
namespace {

/// Every packet of each of a crowd of clients, who move their views, lose packets and speak both versions.
std::vector<std::vector<Packet>> packets_with(host::Crew* crew) {
  constexpr std::size_t clients = 48;
  Sky sky({.world_size = 256, .cell_size = 16});
  internals(sky).crew = crew;
  sky.restart();
  // So many that the test of their lines is shared too.
  for (int made = 0; made < 8200; ++made) sky.game().create(At{110, 110}, flight::Pilot{});
  const auto convoy = sky.game().group<At>().to_vector();
  flight::Weather weather(sky.world(), 1, 100);
  Random random(2);
  const auto any_view = [&] { return Rect::around(static_cast<float>(random.between(-30, 30)), 0, 40, 40); };

  std::vector<std::vector<Packet>> packets(clients);
  std::vector<Player*> players;
  for (std::vector<Packet>& own : packets) {
    Player& player = sky.connect({.view = any_view()}, {.latency = 40ms, .loss = random.chance(0.5) ? 0.05 : 0});
    player.path->to_client = [&own](const Packet& packet) { return own.push_back(packet), true; };
    players.push_back(&player);
  }
  for (int tick = 0; tick < 45; ++tick, sky.tick()) {
    if (tick == 20) claim_version(sky.connect({.view = any_view()}), 1);
    weather.step();
    for (const auto one : convoy) one.replace(At{110, 110 - (static_cast<float>(tick) / 64)}).replace(flight::Pilot{});
    for (const Player* player : players) {
      if (random.chance(0.1)) player->client->set_view(any_view());
    }
  }
  for (const Player* player : players) EXPECT_CONVERGES(sky, *player);
  return packets;
}

TEST(RoomThreads, SendTheSameBytesAsOneThread) {
  host::ThreadCrew crew(3, 2);
  EXPECT_TRUE(packets_with(&crew) == packets_with(nullptr));
}

TEST(RoomThreads, GiveEachPlayerTheirOwnPredictedState) {
  host::ThreadCrew crew(3, 2);
  race::Log log;
  Fixture<race::Types> server([&](race::World& world) { race::set_up(world, log); });
  internals(server).crew = &crew;
  server.restart();
  std::deque<race::Racer> racers;
  while (racers.size() < 20) racers.emplace_back(server.connect());
  server.on_frame = [&](Time now) {
    for (race::Racer& racer : racers) racer.frame(now);
  };
  server.tick(30);
  std::vector<std::uint64_t> corrections;
  for (race::Racer& racer : racers) {
    corrections.push_back(racer.scene.corrections());
    racer.stick.x = static_cast<float>(racer.id()) / 32;
  }
  server.tick(20);
  for (std::size_t at = 0; at < racers.size(); ++at) {
    EXPECT_EQ(racers[at].scene.why_not_predicting(), "");
    EXPECT_EQ(racers[at].scene.corrections(), corrections[at]);
  }
}

TEST(RoomThreads, WorkAtOnceAndPassOnAHelpersException) {
  host::ThreadCrew crew(3, 4);
  std::latch all_there(3);
  std::atomic<unsigned> members = 0;
  const auto work = [&](unsigned member) {
    members |= 1U << member;
    all_there.arrive_and_wait();
    if (member == 2) throw std::runtime_error("a bug");
  };
  EXPECT_EQ(error_of([&] { crew.run(work); }), "a bug");
  EXPECT_EQ(members, 0b111);
}

}  // namespace
}  // namespace tickflock::testing
