#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tickflock/bots.hpp>
#include <vector>

namespace tickflock::bots {

/// Durations to a tenth of a millisecond, in memory that does not grow with their number.
class Durations {
 public:
  void add(Duration duration) {
    ++counts_[duration / std::chrono::microseconds(100)];
    ++total_;
  }
  /// Nothing if there are none.
  [[nodiscard]] std::optional<double> percentile_ms(double percent) const;

 private:
  std::map<std::int64_t, std::uint64_t> counts_;
  std::uint64_t total_ = 0;
};

struct Report {
  /// Why the run failed; empty if it did not.
  std::vector<std::string> failures;
  std::vector<std::string> warnings;
  std::size_t bots = 0, joined = 0, verifying = 0;
  double seconds = 0, join_seconds = 0, cpu_share = 0;
  std::uint64_t commands_sent = 0, commands_applied = 0, commands_refused = 0;
  std::map<std::string, std::uint64_t> refusals;
  /// How many bots each room had at the end.
  std::map<std::string, std::size_t> rooms;
  std::uint64_t checks = 0, checks_differed = 0, reconnects = 0, commands_lost = 0;

  // During the measured seconds. Only verifying bots can count updates.
  std::uint64_t bytes = 0, packets = 0, verifying_bytes = 0, updates = 0;
  std::uint64_t inputs_due = 0, inputs_missed = 0;
  /// Between each bot's first check and its last: what arrived, of what the server counted in its view.
  std::uint64_t updates_arrived = 0, updates_due = 0;
  Durations latency;
  Bots::Row figures;
  std::optional<std::vector<Bots::Row>> entities;
};

std::string to_text(const Report& report);
std::string to_json(const Report& report);

}  // namespace tickflock::bots
