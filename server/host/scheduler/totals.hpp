#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "server/host/room/counters.hpp"

namespace tickflock::host {

template <const auto& Bounds>
struct Histogram {
  static constexpr const auto& bounds = Bounds;

  void observe(double value) {
    ++counts.at(static_cast<std::size_t>(std::ranges::lower_bound(bounds, value) - bounds.begin()));
    sum += value;
  }
  void operator+=(const Histogram& other) {
    for (std::size_t at = 0; at < counts.size(); ++at) counts[at] += other.counts[at];
    sum += other.sum;
  }

  /// For each bound, the values up to it and above the one before; then those above them all.
  std::array<std::uint64_t, Bounds.size() + 1> counts{};
  double sum = 0;
};

inline constexpr std::array tick_bounds{0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008,
                                        0.016,  0.025,   0.033,  0.05,  0.1,   0.25,  1.0};
inline constexpr std::array round_trip_bounds{0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6};
inline constexpr std::array loss_bounds{0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4};
inline constexpr std::array input_buffer_bounds{0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 8.0, 16.0};

/// What rooms have done since they began. Every figure only grows.
struct Totals {
  void operator+=(const Totals& other) {
    ticks += other.ticks;
    overruns += other.overruns;
    skipped += other.skipped;
    commands += other.commands;
    failures += other.failures;
    traffic += other.traffic;
    inputs += other.inputs;
    input_buffer_ticks += other.input_buffer_ticks;
    tick_seconds += other.tick_seconds;
    round_trip_seconds += other.round_trip_seconds;
    loss += other.loss;
    for (const auto& [system, seconds] : other.system_seconds) system_seconds[system] += seconds;
  }

  std::uint64_t ticks = 0, overruns = 0, skipped = 0, commands = 0, failures = 0;
  Traffic traffic;
  InputCounts inputs;
  Histogram<tick_bounds> tick_seconds;
  /// Each connected client is sampled once a second.
  Histogram<round_trip_bounds> round_trip_seconds;
  Histogram<loss_bounds> loss;
  Histogram<input_buffer_bounds> input_buffer_ticks;
  std::map<std::string, double> system_seconds;
};

}  // namespace tickflock::host
