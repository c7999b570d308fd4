// A whole session as the server reads it: join, packets, stream, commands and their tables.
// Whatever one client sends, the room must go on and an honest client must match it.
#include <lab.hpp>
#include <tickflock/testing.hpp>

#include "protocol/wire/constants.hpp"
#include "tests/fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tickflock;
  Bytes input(data, size);
  // As in the golden session, whose packets are the seeds.
  testing::Fixture<lab::Types> scene([](auto&) {},
                                     {.settings = {.world_size = 128}, .first_count = (std::uint64_t{1} << 32U) - 8});
  lab::Game& game = scene.world().game;
  const auto walker = game.create(lab::At{}, lab::Label{"a", "b"}, lab::Holder{1}, lab::Secret{});
  const auto connection = scene.endpoint(std::make_shared<testing::Path>()).dial([](Bytes, Time) {});
  for (int step = 0; step < 40 && !input.empty(); ++step) {
    connection->send(fuzz::next_piece(input, protocol::max_packet_bytes), scene.now());
    walker.patch<lab::At>([](lab::At& at) { at.x += 3; });
    scene.tick();
  }
  fuzz::require(scene.converge(scene.join(), std::chrono::seconds(1)), "an honest client converges");
  return 0;
}
