#pragma once

#include <tickflock/basics.hpp>

namespace tickflock::detail {

/// The ticks whose state clients are sent, spread as evenly as they can be. They depend on the tick's number alone, so
/// the server, every client and a replay agree on them.
class SendSchedule {
 public:
  /// A send rate of 0, or one above the tick rate, sends every tick.
  explicit SendSchedule(unsigned tick_rate = 1, unsigned send_rate = 0)
      : tick_rate_(tick_rate), send_rate_(send_rate == 0 || send_rate > tick_rate ? tick_rate : send_rate) {}

  [[nodiscard]] bool skips_ticks() const { return send_rate_ != tick_rate_; }
  [[nodiscard]] bool sends(Tick tick) const {
    return !skips_ticks() || (tick % tick_rate_) * send_rate_ % tick_rate_ < send_rate_;
  }
  /// The most ticks from one send to the next.
  [[nodiscard]] Tick interval() const { return skips_ticks() ? (tick_rate_ + send_rate_ - 1) / send_rate_ : 1; }

  [[nodiscard]] Tick at_or_before(Tick tick) const {
    while (!sends(tick)) --tick;
    return tick;
  }
  [[nodiscard]] Tick after(Tick tick) const {
    while (!sends(++tick)) continue;
    return tick;
  }

 private:
  unsigned tick_rate_, send_rate_;
};

}  // namespace tickflock::detail
