#include "client-sim/core/server_clock.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace tickflock::client {
namespace {

constexpr Tick max_bridged_ticks = 3;
constexpr double share_in_time = 0.95;
constexpr double spare_seconds = 0.004;
constexpr double max_drift = 0.1;
/// Beyond this the server paused or skipped, or the client slept, and the past says nothing.
constexpr double jump_seconds = 0.5;

}  // namespace

void ServerClock::observe(Tick tick, std::uint64_t lost, Time arrival) {
  if (tick <= newest_) return;
  if (!start_) start_ = arrival;
  quiet_until_ = tick - 1 - std::min({lost, tick - newest_ - 1, max_bridged_ticks});
  newest_ = tick;
  const double offset = ticks_since_start(arrival) - static_cast<double>(quiet_until_);
  if (count_ != 0 && std::abs(offset - offsets_[(count_ - 1) % window]) > jump_seconds * tick_rate_) count_ = 0;
  offsets_[count_++ % window] = offset;
}

std::optional<double> ServerClock::tick_to_draw(Time now) {
  if (count_ == 0) return std::nullopt;
  std::array<double, window> copy = offsets_;
  const std::span recent = std::span(copy).first(std::min(count_, window));
  const auto rank = recent.begin() + static_cast<std::ptrdiff_t>(static_cast<double>(recent.size()) * share_in_time);
  std::ranges::nth_element(recent, rank);
  const double wanted = *rank + (spare_seconds * tick_rate_);
  const double step = std::max(0.0, to_seconds(now - std::exchange(drawn_, now))) * tick_rate_ * max_drift;
  const bool far_off = !offset_ || std::abs(wanted - *offset_) > jump_seconds * tick_rate_;
  offset_ = far_off ? wanted : std::clamp(wanted, *offset_ - step, *offset_ + step);
  return ticks_since_start(now) - *offset_;
}

}  // namespace tickflock::client
