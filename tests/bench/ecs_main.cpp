// ./dev bench ecs: runs each contestant on each workload, checks that they agree, and prints a table.
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ecs_workload.hpp"

namespace bench {
namespace {

struct Workload {
  std::string name;
  std::function<std::unique_ptr<Work>(const Contestant&, std::size_t)> make;
  /// The share of the entities that a time is divided by.
  unsigned percent = 100;
};

/// Keeps each benchmark's fastest repetition, which noise disturbed least.
class Fastest final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      double& best = nanoseconds.try_emplace(run.run_name.function_name, run.GetAdjustedCPUTime()).first->second;
      best = std::min(best, run.GetAdjustedCPUTime());
    }
  }

  std::map<std::string, double> nanoseconds;
};

std::string name_of(const Workload& workload, std::size_t size, const Contestant& contestant) {
  return fmt::format("{}/{}/{}", workload.name, size, contestant.name);
}

double heap_bytes() { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); }

bool checksums_agree(const std::vector<Contestant>& contestants, const Workload& workload, std::size_t size) {
  std::vector<std::uint64_t> sums;
  for (const Contestant& contestant : contestants) {
    const auto work = workload.make(contestant, size);
    std::uint64_t& sum = sums.emplace_back();
    for (int round = 0; round < 3; ++round) sum = tickflock::detail::mix(sum + work->run());
  }
  return sums[0] != 0 && std::ranges::count(sums, sums[0]) == std::ssize(sums);
}

void print_row(const std::string& name, std::size_t size, const std::vector<double>& values, const char* unit) {
  fmt::print("| {} | {} |", name, size);
  for (const double value : values) fmt::print(" {:.1f} {} |", value, unit);
  fmt::print("{}\n", values.size() == 3 ? fmt::format(" {:.2f} |", values[1] / values[2]) : "");
}

void print_table(const std::vector<Contestant>& contestants, const std::vector<Workload>& workloads,
                 const std::vector<std::size_t>& sizes, const Fastest& results) {
  fmt::print(fmt::runtime(
      contestants.size() == 3
          ? "| Work | Entities | Arrays | Tickflock | EnTT | Tickflock / EnTT |\n|---|--:|--:|--:|--:|--:|\n"
          : "| Work | Entities | Arrays | Tickflock |\n|---|--:|--:|--:|\n"));
  for (const Workload& workload : workloads) {
    for (const std::size_t size : sizes) {
      double units = 0;
      for (std::size_t at = 0; at < size; ++at) units += moves(at, workload.percent) ? 1 : 0;
      std::vector<double> times;
      for (const Contestant& contestant : contestants) {
        if (const auto found = results.nanoseconds.find(name_of(workload, size, contestant));
            found != results.nanoseconds.end())
          times.push_back(found->second / units);
      }
      if (times.size() == contestants.size()) print_row(workload.name, size, times, "ns");
    }
  }
  for (const std::size_t size : sizes) {
    std::vector<double> bytes;
    for (const Contestant& contestant : contestants) {
      const double before = heap_bytes();
      const auto work = contestant.moving(size, 100);
      work->run();
      bytes.push_back((heap_bytes() - before) / static_cast<double>(size));
    }
    print_row("heap", size, bytes, "B");
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  std::vector<Contestant> contestants{arrays(), tickflock_ecs()};
#ifdef WITH_ENTT
  contestants.push_back(entt_ecs());
#endif
  const std::vector<std::size_t> sizes{10'000, 100'000, 1'000'000};
  const std::vector<Workload> workloads{
      {"all move", [](const Contestant& one, std::size_t size) { return one.moving(size, 100); }},
      {"1% move", [](const Contestant& one, std::size_t size) { return one.moving(size, 1); }, 1},
      {"create, destroy", [](const Contestant& one, std::size_t size) { return one.churning(size); }},
      {"read", [](const Contestant& one, std::size_t size) { return one.reading(size); }},
  };

  for (const Workload& workload : workloads) {
    for (const std::size_t size : sizes) {
      if (!checksums_agree(contestants, workload, size)) {
        fmt::print(stderr, "the checksums differ for {} with {} entities\n", workload.name, size);
        return 1;
      }
      for (const Contestant& contestant : contestants) {
        benchmark::RegisterBenchmark(name_of(workload, size, contestant).c_str(),
                                     [&, size](benchmark::State& state) {
                                       const auto work = workload.make(contestant, size);
                                       work->run();
                                       for (auto iteration : state) benchmark::DoNotOptimize(work->run());
                                     })
            ->MinTime(0.05)
            ->Repetitions(5);
      }
    }
  }
  std::string interleave = "--benchmark_enable_random_interleaving=true";
  std::vector<char*> arguments(argv, argv + argc);
  arguments.insert(arguments.begin() + 1, interleave.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;
  Fastest results;
  benchmark::RunSpecifiedBenchmarks(&results);
  print_table(contestants, workloads, sizes, results);
  fmt::print("\nAll contestants gave the same checksums.\n");
}
