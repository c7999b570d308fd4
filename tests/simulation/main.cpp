#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "server/cli/command_line.hpp"
#include "tests/simulation/scenario.hpp"

int main(int argc, char** argv) {
  using namespace tickflock;
  return run_program("tickflock-simulate", [&] {
    std::uint64_t first = 1;
    std::uint64_t count = 1;
    unsigned threads = 1;
    bool verbose = false;
    Flags flags;
    flags.number("--seed", first, 0, std::uint64_t{1} << 62U, "The first");
    flags.number("--seeds", count, 1, 1'000'000'000, "How many");
    flags.number("--threads", threads, 1, 1024, "That share them");
    flags.toggle("--verbose", verbose, "Show the server's log");
    CommandLine command_line(flags, "tickflock-simulate",
                             "Plays under random faults, on virtual time, and checks every promise.");
    if (!command_line.parse(std::span(argv, static_cast<std::size_t>(argc)).subspan(1))) return 0;
    spdlog::set_level(verbose ? spdlog::level::info : spdlog::level::off);

    std::atomic<std::uint64_t> next = first;
    std::atomic<std::uint64_t> passed = 0;
    std::atomic<std::uint64_t> failed = 0;
    std::vector<simulation::Tally> tallies(threads);
    const auto work = [&](simulation::Tally& tally) {
      for (std::uint64_t seed = 0; failed == 0 && (seed = next++) < first + count;) {
        try {
          simulation::run_seed(seed, tally);
          simulation::run_racing_seed(seed, tally);
          simulation::run_trading_seed(seed, tally);
          simulation::run_crashing_seed(seed, tally);
          ++passed;
        } catch (const std::exception& error) {
          ++failed;
          fmt::print("seed {}: {}\nreplay it with: {} --seed {} --verbose\n", seed, error.what(), argv[0], seed);
        }
      }
    };
    {
      std::vector<std::jthread> workers;
      workers.reserve(threads);
      for (simulation::Tally& tally : tallies) workers.emplace_back(work, std::ref(tally));
    }
    simulation::Tally total;
    for (const simulation::Tally& tally : tallies) {
      for (const auto& [what, number] : tally) total[what] += number;
    }
    for (const auto& [what, number] : total) fmt::print("{:>12} {}\n", number, what);
    fmt::print("{} passed, {} failed\n", passed.load(), failed.load());
    return failed == 0 ? 0 : 1;
  });
}
