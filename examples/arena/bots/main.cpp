#include <stdexcept>

#include "duelist.hpp"
#include "hunter.hpp"

using tickflock::Bots;

namespace {

Bots::Cell share(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? Bots::Cell(nullptr) : static_cast<double>(part) / static_cast<double>(whole);
}

Bots::Row figures_of(const arena::Tally& tally) {
  return {{"shots", tally.shots},
          {"hit_share", share(tally.hits, tally.shots)},
          {"frozen_frame_share", share(tally.frozen_frames, tally.frames)}};
}

}  // namespace

int main(int argc, char** argv) {
  bool duel = false;
  arena::Tally tally;
  Bots bots("arena-bots", "Fights in the arena.", arena::Types::schema());
  bots.flags.toggle("--duel", duel, "Two bots strafe and fire exactly at each other, and report how many shots hit");
  bots.prepare = [&](Bots::Plan& plan, const Bots::Given& given) {
    if (!duel) return;
    if (plan.verify_percent != 100) throw std::invalid_argument("--verify: both sides of a duel must see the arena");
    if (given("--bots") && plan.bots != 2) throw std::invalid_argument("--bots: a duel is between 2");
    plan.bots = 2;
  };
  bots.figures = [&] { return duel ? figures_of(tally) : Bots::Row(); };
  return bots.run(argc, argv, [&](std::size_t number, tickflock::Random random) -> std::unique_ptr<arena::Bot> {
    if (duel) return std::make_unique<arena::Duelist>(number, tally);
    return std::make_unique<arena::Hunter>("Bot " + std::to_string(number + 1), random);
  });
}
