#pragma once

#include <chrono>
#include <cstdint>
#include <tickflock/basics.hpp>

namespace tickflock::host {

/// Tells a room that keeps falling behind from one that stalled once. A room is overloaded when it has skipped over a
/// tenth of its ticks in each of two seconds running, and has recovered after two in which it did not.
class OverloadMeter {
 public:
  /// A tick ended at `now`, and `skipped` more were given up. Returns whether overloaded() has changed.
  bool observe(Time now, std::uint64_t skipped) {
    if (due_ == 0) period_start_ = now;
    due_ += 1 + skipped;
    skipped_ += skipped;
    if (now - period_start_ < period) return false;
    const bool behind = skipped_ * ticks_per_tolerated_skip > due_;
    due_ = skipped_ = 0;
    contrary_periods_ = behind == overloaded_ ? 0 : contrary_periods_ + 1;
    if (contrary_periods_ < periods_to_change) return false;
    contrary_periods_ = 0;
    overloaded_ = behind;
    return true;
  }

  [[nodiscard]] bool overloaded() const { return overloaded_; }

 private:
  static constexpr Duration period = std::chrono::seconds(1);
  static constexpr unsigned periods_to_change = 2;
  static constexpr std::uint64_t ticks_per_tolerated_skip = 10;

  Time period_start_;
  std::uint64_t due_ = 0, skipped_ = 0;
  unsigned contrary_periods_ = 0;
  bool overloaded_ = false;
};

}  // namespace tickflock::host
