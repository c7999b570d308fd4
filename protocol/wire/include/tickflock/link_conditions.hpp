#pragma once

#include <tickflock/basics.hpp>

namespace tickflock {

/// A simulated link. Each figure applies in each direction.
struct LinkConditions {
  Duration latency{};
  /// Each packet is early or late by up to this much, so packets can overtake each other.
  Duration jitter{};
  /// Shares from 0 to 1.
  double loss = 0;
  double duplication = 0;
  /// 0 is no limit.
  double bits_per_second = 0;

  friend bool operator==(const LinkConditions&, const LinkConditions&) = default;
};

}  // namespace tickflock
