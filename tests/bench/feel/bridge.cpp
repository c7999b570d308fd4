// The two programs take turns, a line each for every frame, so the client in Node runs on the fixture's time:
//
//   to Node     milliseconds, how many ticks its inputs are ahead of the state it has, then the packets for it
//   from Node   the packets that it sent
//
// A packet is a word of hexadecimal digits. The bridge ends when Node closes its input.
#include <boost/algorithm/hex.hpp>
#include <iostream>
#include <sstream>

#include "tests/bench/feel/stage.hpp"

namespace feel {
namespace {

using tickflock::testing::Packet;

/// Keeps the player supplied with slow rockets, and moves one in each tick, which no client can predict.
void meddle(arena::World& world, unsigned count) {
  using namespace arena;
  const auto rockets = world.game.group<Rocket>();
  if (!rockets.empty()) (*rockets.begin()).patch<Position>([&](Position& at) { at.y = world.tick() % 2 == 0 ? 1 : 2; });
  while (rockets.size() + 1 < count) {
    const auto heading = static_cast<float>(world.random().between(0, 360));
    world.game.create(Rocket{}, Owner{1}, Position{}, Heading{heading}, as<Velocity>(direction_of(heading) * 0.5F));
  }
}

}  // namespace

int run_bridge(unsigned tick_rate, unsigned rockets) {
  Stage stage(set_up_peace, tick_rate);
  const auto path = std::make_shared<tickflock::testing::Path>(tickflock::testing::Path{usual_link});
  stage.lose_only_downwards(*path);
  if (rockets != 0) {
    stage.world().systems.add<Probe>([&] { meddle(stage.world(), rockets); });
    *path = {{.latency = tickflock::from_seconds(4.0 / tick_rate)}};
  }

  std::string arrived;
  std::int64_t newest_state = 0;
  std::int64_t ahead = 0;
  const auto connection = stage.endpoint(path).dial([&](tickflock::Bytes packet, Time) {
    newest_state = flatbuffers::GetRoot<tickflock::wire::ServerPacket>(packet.data())->tick();
    boost::algorithm::hex(packet.begin(), packet.end(), std::back_inserter(arrived += ' '));
  });
  stage.frames.emplace_back([&, start = stage.now()](Time now) {
    std::cout << std::fixed << tickflock::to_milliseconds(now - start) << ' ' << ahead << std::exchange(arrived, {})
              << '\n';
    std::string line;
    std::getline(std::cin, line);  // which first flushes
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      Packet packet;
      boost::algorithm::unhex(word, std::back_inserter(packet));
      const auto& sent = *flatbuffers::GetRoot<tickflock::wire::ClientPacket>(packet.data());
      if (sent.inputs() != nullptr) ahead = sent.input_tick() - newest_state;
      connection->send(packet, now);
    }
  });
  while (std::cin) stage.tick();
  return 0;
}

}  // namespace feel
