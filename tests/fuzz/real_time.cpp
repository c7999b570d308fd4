// Inputs as the server reads them, and reports, predicted state and effects as a scene reads them.
// Each piece damages the next packet of a live session: its first byte chooses the way, and the rest are pairs of a
// place and a byte. Whatever comes of that, an honest player beside it must go on predicting without a correction.
#include <deque>

#include "tests/fuzz/fuzz.hpp"
#include "tests/support/race_game.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tickflock;
  race::Log log;
  testing::Fixture<race::Types> server([&](race::World& world) { race::set_up(world, log); });
  race::Racer honest(server.join());
  race::Racer damaged(server.join({}, {.latency = std::chrono::milliseconds(40)}));
  server.on_frame = [&](Time now) {
    for (race::Racer* racer : {&honest, &damaged}) racer->frame(now);
  };
  server.tick(10);
  const std::uint64_t corrections = honest.scene.corrections();

  Bytes input(data, size);
  for (std::uint32_t step = 1; step <= 40 && !input.empty(); ++step, server.tick()) {
    const std::vector<std::uint8_t> piece = fuzz::next_piece(input, 64);
    if (piece.empty()) continue;
    testing::Path& path = *damaged.player.path;
    path.to_client = path.to_server = nullptr;
    (piece[0] % 2 == 0 ? path.to_server : path.to_client) = [piece](testing::Packet& packet) {
      for (std::size_t at = 1; at + 1 < piece.size(); at += 2) packet[piece[at] % packet.size()] = piece[at + 1];
      return true;
    };
    honest.stick = damaged.stick = {step % 8 < 4 ? 1.0F : -0.5F, step % 3 == 0 ? step : 0};
  }
  for (const auto& [player, inputs] : log) {
    fuzz::require(std::ranges::adjacent_find(inputs, {}, &race::Applied::tick) == inputs.end(), "one input a tick");
    for (const race::Applied& one : inputs) {
      fuzz::require(one.ticks_rewound >= 1 && one.ticks_rewound <= 12.001, "no sight beyond the cap");
      fuzz::require(std::isfinite(one.stick.x) && one.stick.gear <= race::Gear::High, "the game gets sound values");
    }
  }
  fuzz::require(honest.scene.why_not_predicting().empty() && honest.scene.corrections() == corrections,
                "an honest player is undisturbed");
  return 0;
}
