#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <tickflock/basics.hpp>

namespace tickflock::client {

/// Says which moment of the server's to draw: late enough that the tick after it has nearly always arrived.
/// Only differences of the client's own clock matter, so that clock may be set to anything.
class ServerClock {
 public:
  /// `tick` is the welcome's, and `interval` the ticks from one send to the next.
  explicit ServerClock(unsigned tick_rate = 1, Tick tick = 0, Tick interval = 1)
      : tick_rate_(tick_rate), interval_(interval), newest_(tick) {}

  /// The first packet of `tick` arrived, after `lost` packets that did not.
  void observe(Tick tick, std::uint64_t lost, Time arrival);
  /// On a throttled link: that tick has changed an entity whose values were this many ticks old.
  void note_age(Tick age);
  /// In ticks and their fractions. It speeds up or slows down by at most a tenth, unless it is far off.
  std::optional<double> tick_to_draw(Time now);

  /// What that last gave.
  [[nodiscard]] std::optional<double> last_drawn() const {
    return offset_ ? std::optional(ticks_since_start(drawn_) - *offset_) : std::nullopt;
  }

 private:
  static constexpr std::size_t window = 96;

  [[nodiscard]] double ticks_since_start(Time time) const { return to_seconds(time - *start_) * tick_rate_; }

  double tick_rate_;
  Tick interval_;
  std::optional<Time> start_;
  Tick newest_;
  std::uint64_t last_gap_ = 0;
  /// The client's clock less the server's, in ticks, when the newest tick arrived.
  double arrival_offset_ = 0;
  /// Of the ages noted in that tick.
  std::uint64_t age_sum_ = 0, age_count_ = 0;
  /// The client's clock less the server's, in ticks, at which each recent packet would have come just in time.
  std::array<double, window> offsets_{};
  std::size_t count_ = 0;
  std::optional<double> offset_;
  Time drawn_;
};

}  // namespace tickflock::client
