#pragma once

#include <tickflock/basics.hpp>

#include "protocol/base/ring.hpp"

namespace tickflock::client {

/// Says which of the server's ticks to sample an input for: far enough ahead that it arrives a tick before it is due.
///
/// The clock is the client's own time plus a *lead*, both in ticks. The server reports how early an input came. The
/// lead that the input was sent with, less that earliness, is the lead with which it would have come just in time. That
/// figure depends only on the path, and not on what this clock has done since, so steering by it cannot oscillate.
class InputClock {
 public:
  /// It reads `tick` at `now`.
  InputClock(unsigned tick_rate, double tick, Time now)
      : tick_rate_(tick_rate), start_(now), read_at_(now), lead_(tick) {}

  /// In ticks and their fractions. It runs a little fast or slow to reach the right lead, and jumps when it is far off.
  double read(Time now);
  /// Makes it wait at this tick, if it has passed it.
  void hold_at(double tick);

  [[nodiscard]] double lead() const { return lead_; }
  /// An input would have come just in time with this lead.
  void observe(double needed_lead, Time now);
  /// The server has run a tick without its input.
  void note_miss(Time now);

 private:
  struct Sample {
    double needed_lead;
    Time time;
  };

  [[nodiscard]] double reading() const { return (to_seconds(read_at_ - start_) * tick_rate_) + lead_; }
  void forget_an_earlier_path(Time now);
  /// What nearly all of the samples got by with.
  [[nodiscard]] double usual_need() const;

  double tick_rate_;
  Time start_, read_at_, wary_until_;
  double lead_, wanted_lead_ = lead_;
  protocol::Ring<Sample> samples_;
};

}  // namespace tickflock::client
