#include "client-sim/core/server_clock.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace tickflock::client {
namespace {

constexpr Tick max_bridged_sends = 3;
constexpr double share_in_time = 0.98;
constexpr double spare_seconds = 0.004;
constexpr double max_drift = 0.1;
/// Some entities wait longer than the mean. The oldest is no guide, since it may only have been at rest.
constexpr double age_margin = 1.25;
/// Beyond this the server paused or skipped, or the client slept, and the past says nothing.
constexpr double jump_seconds = 0.5;

}  // namespace

void ServerClock::observe(Tick tick, std::uint64_t lost, Time arrival) {
  if (tick <= newest_) return;
  if (!start_) start_ = arrival;
  // One long gap is an accident, and not worth a longer delay. Two in a row are how this link is.
  const std::uint64_t gap = std::min(lost * interval_, tick - newest_ - std::min(interval_, tick - newest_));
  const std::uint64_t bridged = std::min(gap, std::max(max_bridged_sends * interval_, std::exchange(last_gap_, gap)));
  newest_ = tick;
  const double offset = ticks_since_start(arrival) - static_cast<double>(tick);
  if (std::abs(offset - std::exchange(arrival_offset_, offset)) > jump_seconds * tick_rate_) count_ = 0;
  offsets_[count_++ % window] =
      offset + static_cast<double>(interval_) + std::min(static_cast<double>(bridged), jump_seconds * tick_rate_);
  age_sum_ = age_count_ = 0;
}

// Each entity is then sent only every few ticks, and must be drawn that much later to have a next value to move to.
void ServerClock::note_age(Tick age) {
  if (count_ == 0) return;
  age_sum_ += age;
  const double mean_age = static_cast<double>(age_sum_) / static_cast<double>(++age_count_);
  offsets_[(count_ - 1) % window] = arrival_offset_ + (mean_age * age_margin);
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
