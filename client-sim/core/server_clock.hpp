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
  /// `tick` is the welcome's.
  explicit ServerClock(unsigned tick_rate = 1, Tick tick = 0)
      : tick_rate_(tick_rate), newest_(tick), quiet_until_(tick) {}

  /// The first packet of `tick` arrived, after `lost` packets that did not.
  void observe(Tick tick, std::uint64_t lost, Time arrival);
  /// In ticks and their fractions. It speeds up or slows down by at most a tenth, unless it is far off.
  std::optional<double> tick_to_draw(Time now);

  /// What that last gave.
  [[nodiscard]] std::optional<double> last_drawn() const {
    return offset_ ? std::optional(ticks_since_start(drawn_) - *offset_) : std::nullopt;
  }

  /// Nothing changed between the previous packet and this tick, as far as can be told.
  [[nodiscard]] Tick quiet_until() const { return quiet_until_; }

 private:
  static constexpr std::size_t window = 96;

  [[nodiscard]] double ticks_since_start(Time time) const { return to_seconds(time - *start_) * tick_rate_; }

  double tick_rate_;
  std::optional<Time> start_;
  Tick newest_, quiet_until_;
  /// The client's clock less the server's, in ticks, at which each recent packet would have come just in time.
  std::array<double, window> offsets_{};
  std::size_t count_ = 0;
  std::optional<double> offset_;
  Time drawn_;
};

}  // namespace tickflock::client
