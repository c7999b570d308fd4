#include "client-sim/core/input_sampler.hpp"

#include <algorithm>
#include <cmath>

namespace tickflock::client {
namespace {

/// Until the server has reported, inputs are sent this many ticks earlier than the round trip calls for.
constexpr double first_spare_ticks = 2;
/// The clock allows for frames of up to this length. A longer one is an accident, and not worth a longer delay.
constexpr double longest_usual_frame_seconds = 0.07;

}  // namespace

void InputSampler::restart() {
  if (schema_ != data_.schema) {
    schema_ = data_.schema;
    axes_ = idle_ = protocol::idle_words(*schema_);
    is_wanted_ = false;
  }
  pressed_.reset();
  clock_.reset();
  log_.pop(log_.size());
  newest_ = acknowledged_ = 0;
  for (Count* count : {&due_, &missed_}) *count = {count->total(), 0};
}

std::string InputSampler::set(const Type& type, std::span<const detail::Value> values) {
  protocol::Input::Words words = axes_;
  for (std::size_t at = 0; at < type.fields.size(); ++at) {
    if (std::string problem = detail::check_value(type, type.fields[at], values[at]); !problem.empty()) return problem;
    words[type.layout.first_word + at] = detail::word_of(type.fields[at], values[at]);
  }
  is_wanted_ = true;
  seen_at_set_ = seen_now();
  axes_ = words;
  protocol::release_presses(*schema_, idle_, axes_);
  const std::uint64_t this_table = std::uint64_t{1} << type.layout.first_word;
  const bool joins_press = pressed_ && !pressed_at_ && (tables_with_press_ & this_table) == 0;
  for (std::size_t at = 0; joins_press && at < type.fields.size(); ++at) {
    const std::size_t word = type.layout.first_word + at;
    if (!type.fields[at].press) pressed_->words[word] = words[word];
  }
  if (!type.fields.empty()) tables_with_press_ |= this_table;
  if (words == axes_) return {};
  if (!pressed_) {
    pressed_ = {.seen = *seen_at_set_, .words = words};
    pressed_at_.reset();
    tables_with_press_ = this_table;
  }
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] != axes_[at]) pressed_->words[at] = words[at];
  }
  return {};
}

Tick InputSampler::read_clock(Time now, Duration round_trip) {
  // After a stall the server can be past the clock, and then the reports that would mend that are a round trip away.
  if (!clock_ || clock_->read(now) < static_cast<double>(data_.tick)) {
    const double ahead = to_seconds(round_trip + (now - data_.tick_arrival)) * data_.tick_rate;
    clock_.emplace(data_.tick_rate, static_cast<double>(data_.tick) + ahead + first_spare_ticks, now);
    acknowledged_ = newest_;  // the leads of those before are another clock's
  }
  const Tick furthest = data_.tick + protocol::max_input_lead(data_.tick_rate);
  clock_->hold_at(static_cast<double>(furthest) + 1);
  const double reading = std::max(0.0, clock_->read(now));
  const Tick tick = std::min(static_cast<Tick>(reading), furthest);
  share_of_tick_ = tick < newest_ ? 1 : std::min(1.0, reading - static_cast<double>(tick));
  return tick;
}

// Nothing is sampled while the server is silent or this program is frozen. A press must not happen when that ends.
void InputSampler::expire_press(Time now) {
  if (!pressed_at_) pressed_at_ = now;
  if (to_seconds(now - *pressed_at_) > protocol::input_hold_seconds + (1.0 / data_.tick_rate)) pressed_.reset();
}

bool InputSampler::sample(Time now, Duration round_trip) {
  if (!is_wanted_) return false;
  expire_press(now);
  const Tick due = read_clock(now, round_trip);
  if (due <= newest_) return false;
  if (newest_ == 0 || due - newest_ > protocol::max_inputs_per_packet) {
    log_.pop(log_.size());
    newest_ = due - 1;
  }
  // If frames are longer than ticks, each samples several, and the first of those is late by the rest.
  const bool is_a_hitch = due - newest_ > 1 + protocol::ticks_in(longest_usual_frame_seconds, data_.tick_rate);
  const double lead = clock_->lead() + static_cast<double>(is_a_hitch ? 0 : due - newest_ - 1);
  const double seen = std::exchange(seen_at_set_, std::nullopt).value_or(seen_now());
  while (newest_ < due) {
    const bool takes_press = ++newest_ == due && pressed_;
    protocol::Input input = takes_press ? *std::exchange(pressed_, std::nullopt) : protocol::Input{0, seen, axes_};
    input.tick = newest_;
    log_.push({input, lead});
  }
  const Tick kept = 2 * protocol::max_input_lead(data_.tick_rate);
  if (log_.size() > kept) log_.pop(log_.size() - static_cast<std::size_t>(kept));
  return true;
}

const InputSampler::Sampled* InputSampler::find(Tick tick) const {
  if (tick > newest_ || newest_ - tick >= log_.size()) return nullptr;
  return &log_[log_.size() - 1 - static_cast<std::size_t>(newest_ - tick)];
}

protocol::Input InputSampler::at(Tick tick) const {
  const Sampled* sampled = find(tick);
  return sampled != nullptr ? sampled->input : protocol::idle_input(tick, idle_);
}

Bytes InputSampler::write() {
  std::array<const protocol::Input*, protocol::max_inputs_per_packet> inputs{};
  std::size_t count = 0;
  for (; count < std::min(inputs.size(), log_.size()) && newest_ - count > acknowledged_; ++count)
    inputs[count] = &find(newest_ - count)->input;
  protocol::write_inputs(*schema_, std::span(inputs).first(count), bytes_);
  return bytes_;
}

void InputSampler::take_report(const wire::InputReport& report, Time arrival) {
  if (!clock_) return;
  due_.now = std::max<std::uint64_t>(due_.now, report.due());
  if (report.missed() > missed_.now) clock_->note_miss(arrival);
  missed_.now = std::max<std::uint64_t>(missed_.now, report.missed());
  const Tick tick = protocol::expand(report.newest(), newest_);
  const Sampled* sampled = find(tick);
  if (sampled == nullptr || tick <= acknowledged_ || !(std::abs(report.early_ms()) <= 1e6F)) return;
  acknowledged_ = tick;
  clock_->observe(sampled->lead - (report.early_ms() / 1000.0 * data_.tick_rate), arrival);
}

}  // namespace tickflock::client
