#pragma once

#include <cstdint>
#include <map>
#include <tickflock/link_conditions.hpp>
#include <tickflock/random.hpp>
#include <vector>

namespace tickflock::protocol {

/// One direction of a bad network.
class SimulatedLink {
 public:
  struct Faults {
    std::uint64_t lost = 0, duplicated = 0, reordered = 0, overflowed = 0;
  };

  explicit SimulatedLink(std::uint64_t seed) : random_(seed) {}

  void push(Bytes packet, Time now, const LinkConditions& conditions);

  /// Calls `deliver(packet, arrival)` for each packet that has arrived by `now`.
  template <class Deliver>
  void deliver_until(Time now, Deliver&& deliver) {
    while (!in_flight_.empty() && in_flight_.begin()->first <= now) {
      const auto packet = in_flight_.extract(in_flight_.begin());
      deliver(Bytes(packet.mapped()), packet.key());
    }
  }

  [[nodiscard]] bool idle() const { return in_flight_.empty(); }
  [[nodiscard]] const Faults& faults() const { return faults_; }

 private:
  Random random_;
  std::multimap<Time, std::vector<std::uint8_t>> in_flight_;
  Time busy_until_;
  Faults faults_;
};

}  // namespace tickflock::protocol
