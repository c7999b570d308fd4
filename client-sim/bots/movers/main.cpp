#include <fmt/core.h>

#include <algorithm>
#include <movers.hpp>

#include "client-sim/bots/movers/behaviours.hpp"
#include "server/os/text_file.hpp"

namespace {

using namespace std::chrono_literals;
using tickflock::Bots;

constexpr std::size_t max_script_bytes = std::size_t{64} << 20U;

enum class WorkloadName : std::uint8_t { none, crowd, sparse, world, city };

/// What the mover game's own flags ask for.
struct Play {
  WorkloadName name = WorkloadName::none;
  std::size_t movers = 10;
  float world_size = 0;
  std::string script_file;

  movers::Workload workload;
  std::vector<movers::Click> script;

  void prepare_workload(Bots::Plan& plan, const Bots::Given& given) {
    workload = movers::workloads.at(static_cast<std::size_t>(name));
    if (!given("--bots")) plan.bots = workload.bots;
    if (!given("--verify")) plan.verify_percent = workload.verify_percent;
    if (!given("--warm-up") && name != WorkloadName::none) plan.warm_up = 5s;
    if (given("--movers")) workload.movers = movers;
    if (given("--world-size")) workload.world_size = world_size;
    workload.bots = plan.bots;
  }

  void prepare_script(Bots::Plan& plan, const Bots::Given& given) {
    if (name != WorkloadName::none) throw std::invalid_argument("--script and --workload cannot be given together");
    script =
        movers::parse_script(tickflock::os::read_text_file("--script", script_file, max_script_bytes), script_file);
    if (script.empty()) throw std::invalid_argument("--script " + script_file + ": it has no clicks");
    const movers::Click& highest = *std::ranges::max_element(script, {}, &movers::Click::bot);
    const tickflock::Duration last = tickflock::from_seconds(script.back().seconds);
    if (!given("--bots")) plan.bots = highest.bot + 1;
    if (!given("--seconds")) plan.duration = last + 2s;
    if (!given("--movers")) movers = 0;
    if (highest.bot >= plan.bots) {
      throw std::invalid_argument(fmt::format("{} line {}: there is no bot {} among --bots {}; they count from 0",
                                              script_file, highest.line, highest.bot, plan.bots));
    }
    if (last > plan.warm_up + plan.duration) {
      throw std::invalid_argument(fmt::format("{} line {}: {} s is after the end; raise --seconds", script_file,
                                              script.back().line, script.back().seconds));
    }
  }
};

Bots::Row describe(tickflock::Replica::Entity mover) {
  const auto [x, y] = mover.get<movers::Position>();
  Bots::Row row{{"id", mover.id().value},
                {"owner", nullptr},
                {"x", double{x}},
                {"y", double{y}},
                {"direction", double{mover.get<movers::Direction>().degrees}},
                {"sprite", mover.get<movers::Sprite>().name}};
  if (mover.has<movers::Owner>()) row[1].second = std::uint64_t{mover.get<movers::Owner>().player};
  return row;
}

}  // namespace

int main(int argc, char** argv) {
  Play play;
  Bots bots("tickflock-bots", "Plays the mover game against a server, and checks that every replica matches it.",
            movers::Types::schema());
  bots.flags.number("--movers", play.movers, 0, 50'000, "That each bot makes; none with --script");
  bots.flags.choice("--workload", play.name, {"", "crowd", "sparse", "world", "city"},
                    "A benchmark's clients, with its own --bots and --movers");
  bots.flags.number("--world-size", play.world_size, 0, 1e6F,
                    "To run a workload in a larger or smaller world than its own");
  bots.flags.text("--script", play.script_file, "FILE", "Lines of SECONDS BOT right|left X Y, in place of random play");
  bots.describe = describe;
  bots.prepare = [&](Bots::Plan& plan, const Bots::Given& given) {
    if (play.script_file.empty()) {
      play.prepare_workload(plan, given);
    } else {
      play.prepare_script(plan, given);
    }
  };
  return bots.run(argc, argv, [&](std::size_t bot, tickflock::Random random) {
    return play.script.empty() ? movers::make_wanderer(play.workload, bot, random)
                               : movers::make_scripted(play.script, play.movers, bot, random);
  });
}
