// Lines as a client reads and draws them, and acknowledgements as a server that presumes reads them.
// Each piece damages the next packet of a live session: its first byte chooses the way, and the rest are pairs of a
// place from the end and a byte. Whatever comes of that, an honest client beside it must go on matching the server.
#include <tickflock/mirror.hpp>
#include <tickflock/scene.hpp>
#include <tickflock/testing.hpp>

#include "tests/fuzz/fuzz.hpp"
#include "tests/support/flight_game.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tickflock;
  const unsigned send_rate = size % 3 == 0 ? 12 : 0;
  testing::Fixture<flight::Types> server([](flight::World&) {},
                                         {.settings = {.world_size = 256, .send_rate = send_rate}});
  flight::Weather weather(server.world(), size % 8, 12);
  const testing::Player& honest = server.join();
  const testing::Player& damaged = server.join({}, {.latency = std::chrono::milliseconds(40)});
  flight::Game mirrored;
  Mirror<flight::Game> mirror(damaged.client->replica(), mirrored);
  Scene scene(*damaged.client);
  server.on_frame = [&](Time now) {
    mirror.update(now);
    scene.update(now);
  };
  for (int tick = 0; tick < 30; ++tick, server.tick()) weather.step();

  Bytes input(data, size);
  for (int step = 0; step < 40 && !input.empty(); ++step, server.tick()) {
    const std::vector<std::uint8_t> piece = fuzz::next_piece(input, 64);
    weather.step();
    testing::Path& path = *damaged.path;
    path.to_client = path.to_server = nullptr;
    if (piece.empty()) continue;
    (piece[0] % 4 == 0 ? path.to_server : path.to_client) = [piece](testing::Packet& packet) {
      for (std::size_t at = 1; at + 1 < piece.size(); at += 2)
        packet[packet.size() - 1 - (piece[at] % packet.size())] = piece[at + 1];
      return true;
    };
  }
  fuzz::require(server.converge(honest), "an honest client is undisturbed");
  return 0;
}
