#include "client-sim/core/input_clock.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <utility>

namespace tickflock::client {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_samples = 64;
/// Of a full set of samples, this many of the latest may be flukes.
constexpr std::size_t flukes = 2;
/// If a packet is lost, the next one still brings its input in time.
constexpr double margin_ticks = 1;
constexpr double margin_seconds = 0.004;
/// A link that has lately missed an input gets this much more, so that often the packet after the next is in time too.
constexpr double wary_ticks = 0.35;
constexpr auto wary_time = 60s;

constexpr double usual_drift = 0.05;
/// A lead that is this much too long is shed faster, since at usual_drift that would take over a second.
constexpr double far_ahead_seconds = 0.04;
constexpr double far_ahead_drift = 0.15;
constexpr double jump_back_seconds = 0.5;

/// When every sample for this long has needed this much less than before, the path has become quicker.
constexpr auto settling_time = 400ms;
constexpr double quicker_by_seconds = 0.04;

}  // namespace

double InputClock::read(Time now) {
  const double elapsed = to_seconds(std::max(now, read_at_) - read_at_) * tick_rate_;
  read_at_ = std::max(now, read_at_);
  const double excess = lead_ - wanted_lead_;
  const bool inputs_are_late = -excess > margin_ticks + (margin_seconds * tick_rate_);
  if (inputs_are_late || excess > jump_back_seconds * tick_rate_) {
    lead_ = wanted_lead_;
  } else {
    const double slowing = excess > far_ahead_seconds * tick_rate_ ? far_ahead_drift : usual_drift;
    lead_ = std::clamp(wanted_lead_, lead_ - (elapsed * slowing), lead_ + (elapsed * usual_drift));
  }
  return reading();
}

void InputClock::hold_at(double tick) {
  if (reading() <= tick) return;
  wanted_lead_ = lead_ -= reading() - tick;
  samples_.pop(samples_.size());
}

void InputClock::observe(double needed_lead, Time now) {
  samples_.push({needed_lead, now});
  if (samples_.size() > max_samples) samples_.pop();
  forget_an_earlier_path(now);
  wanted_lead_ = usual_need() + margin_ticks + (margin_seconds * tick_rate_) + (now < wary_until_ ? wary_ticks : 0);
}

void InputClock::note_miss(Time now) { wary_until_ = now + wary_time; }

void InputClock::forget_an_earlier_path(Time now) {
  const double quicker = usual_need() - (quicker_by_seconds * tick_rate_);
  std::size_t earlier = samples_.size();
  while (earlier != 0 && samples_[earlier - 1].needed_lead < quicker) --earlier;
  if (earlier != samples_.size() && now - samples_[earlier].time >= settling_time) samples_.pop(earlier);
}

double InputClock::usual_need() const {
  std::array<double, max_samples> all{};
  const std::span needs = std::span(all).first(samples_.size());
  for (std::size_t at = 0; at < needs.size(); ++at) needs[at] = samples_[at].needed_lead;
  const auto rank = needs.begin() + static_cast<std::ptrdiff_t>(needs.size() * flukes / max_samples);
  std::ranges::nth_element(needs, rank, std::greater());
  return *rank;
}

}  // namespace tickflock::client
