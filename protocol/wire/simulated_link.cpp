#include "protocol/wire/simulated_link.hpp"

#include <algorithm>

#include "protocol/wire/constants.hpp"

namespace tickflock::protocol {
namespace {

/// A router in front of a slow link queues this much, then drops.
constexpr auto max_queue_delay = 400ms;
constexpr std::size_t max_packets_in_flight = 16384;
constexpr std::size_t udp_and_ip_header_bytes = 28;

}  // namespace

void SimulatedLink::push(Bytes packet, Time now, const LinkConditions& conditions) {
  Time departure = now;
  if (in_flight_.size() >= max_packets_in_flight ||
      (conditions.bits_per_second > 0 && busy_until_ > now + max_queue_delay)) {
    ++faults_.overflowed;
    return;
  }
  if (conditions.bits_per_second > 0) {
    const auto bits = static_cast<double>((packet.size() + udp_and_ip_header_bytes) * 8);
    departure = busy_until_ = std::max(busy_until_, now) + from_seconds(bits / conditions.bits_per_second);
  }
  if (random_.chance(conditions.loss)) {
    ++faults_.lost;
    return;
  }
  const bool twice = random_.chance(conditions.duplication);
  faults_.duplicated += twice ? 1 : 0;
  for (int copy = 0; copy <= static_cast<int>(twice); ++copy) {
    const Duration delay = conditions.latency + from_seconds(to_seconds(conditions.jitter) * random_.between(-1, 1));
    const Time arrival = departure + std::max(delay, Duration::zero());
    if (!in_flight_.empty() && arrival < in_flight_.rbegin()->first) ++faults_.reordered;
    in_flight_.emplace(arrival, std::vector(packet.begin(), packet.end()));
  }
}

}  // namespace tickflock::protocol
