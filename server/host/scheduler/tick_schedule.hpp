#pragma once

#include <chrono>
#include <cstdint>
#include <tickflock/basics.hpp>

namespace tickflock::host {

/// When each tick is due. Deadlines are counted from the start, so neither lateness nor rounding adds up.
class TickSchedule {
 public:
  /// After a stall, this many ticks are made up back to back and the rest are skipped.
  static constexpr std::uint64_t max_catch_up_ticks = 4;

  TickSchedule(Time start, unsigned rate) : start_(start), rate_(rate) {}

  [[nodiscard]] Time deadline() const {
    return start_ + std::chrono::seconds(count_ / rate_) +
           (Duration(std::chrono::seconds(count_ % rate_)) / static_cast<Duration::rep>(rate_));
  }
  [[nodiscard]] Duration period() const {
    return Duration(std::chrono::seconds(1)) / static_cast<Duration::rep>(rate_);
  }

  void restart(Time start) {
    start_ = start;
    count_ = 0;
  }

  /// A tick ended at `now`. Returns how many are skipped.
  std::uint64_t advance(Time now) {
    ++count_;
    const auto overdue = now < deadline() ? 0 : static_cast<std::uint64_t>((now - deadline()) / period()) + 1;
    const std::uint64_t skipped = overdue > max_catch_up_ticks ? overdue - max_catch_up_ticks : 0;
    count_ += skipped;
    return skipped;
  }

 private:
  Time start_;
  std::uint64_t rate_, count_ = 0;
};

}  // namespace tickflock::host
