#include "server/host/room/input_buffer.hpp"

#include <algorithm>
#include <ranges>
#include <tickflock/detail/send_schedule.hpp>

#include "server/sim/sampled_input.hpp"

namespace tickflock::host {
namespace {

/// A client draws others a little in the past, to hide jitter and loss. Its claim may include this much for that.
constexpr double drawing_delay_seconds = 0.1;
constexpr double drawing_delay_sends = 3;
/// The depth is a running mean, in which each new input has this share.
constexpr double depth_smoothing = 1.0 / 16;

}  // namespace

InputBuffer::InputBuffer(const Schema& schema, const RoomSettings& settings)
    : schema_(schema),
      settings_(settings),
      idle_(protocol::idle_words(schema)),
      hold_ticks_(protocol::ticks_in(protocol::input_hold_seconds, settings.tick_rate)) {}

std::string InputBuffer::receive(const wire::ClientPacket& packet, Time arrival, Tick next, Time now) {
  const Tick newest = protocol::expand(packet.input_tick(), next);
  const bool is_too_far_ahead = newest > next + protocol::max_input_lead(settings_.tick_rate);
  if (newest <= newest_ || is_too_far_ahead) return {};
  if (!protocol::read_inputs(schema_, newest, protocol::bytes_of(packet.inputs()), decoded_))
    return "a packet's inputs were damaged";
  for (const protocol::Input& input : std::views::reverse(decoded_)) {
    if (input.tick <= newest_ || is_stale(input.tick, next)) continue;
    if (std::string problem = sim::check_input(schema_, input); !problem.empty()) return "the input " + problem;
    waiting_.push({input, arrival});
  }
  if (newest_ == 0) counted_from_ = next + settings_.tick_rate;
  newest_ = newest;
  const double ticks_to_go = static_cast<double>(newest) - static_cast<double>(next);
  earliness_ = (now - arrival) + from_seconds(ticks_to_go / settings_.tick_rate);
  return {};
}

protocol::Input InputBuffer::take(Tick tick, Time now, Duration round_trip, InputCounts& room) {
  for (; !waiting_.empty() && waiting_.front().input.tick <= tick; waiting_.pop()) hold(waiting_.front());
  count(tick, now, room);
  const bool has_let_go = held_.input.tick == 0 || is_stale(held_.input.tick, tick);
  if (has_let_go) return protocol::idle_input(tick, idle_);
  protocol::Input input{tick, believable_sight(tick, now, round_trip), held_.input.words};
  spend_presses(input);
  return input;
}

void InputBuffer::hold(const Arrived& arrived) {
  held_ = arrived;
  protocol::for_each_input_field(schema_, [&](const Field& field, std::size_t at) {
    const detail::Word word = arrived.input.words[at];
    if (!field.press || word == idle_[at]) return;
    // The same press in tick after tick is a button held down. If those queued up, it would go on after its release.
    const Press before{arrived.input.tick - 1, at, word};
    std::erase(presses_, before);
    presses_.push_back({arrived.input.tick, at, word});
  });
  protocol::release_presses(schema_, idle_, held_.input.words);
}

// A field has room for one press in a tick. So when a late one meets a timely one, the second waits for the next tick.
void InputBuffer::spend_presses(protocol::Input& input) {
  std::erase_if(presses_, [&](const Press& press) {
    if (is_stale(press.tick, input.tick)) return true;
    if (input.words[press.place] != idle_[press.place]) return false;
    input.words[press.place] = press.word;
    return true;
  });
}

// What the player saw took half a round trip to reach them, and was drawn a little later. Their input then took the
// other half, and waited here. They are believed up to the sum of those, and never beyond the cap.
double InputBuffer::believable_sight(Tick tick, Time now, Duration round_trip) const {
  const double rate = settings_.tick_rate;
  const double measured = to_seconds(round_trip + (now - held_.arrival)) + drawing_delay_seconds;
  const auto send_ticks =
      static_cast<double>(detail::SendSchedule(settings_.tick_rate, settings_.send_rate).interval());
  const double most =
      std::min((measured * rate) + (drawing_delay_sends * send_ticks), to_seconds(settings_.max_rewind) * rate);
  const auto present = static_cast<double>(tick);
  return std::min(std::max(held_.input.seen, present - most), present - 1);
}

// A client needs a round trip to set its clock, so it has a second to get its first input here in time.
void InputBuffer::count(Tick tick, Time now, InputCounts& room) {
  const bool is_timely = held_.input.tick == tick;
  if (!is_timely && counts_.due == 0 && (newest_ == 0 || tick < counted_from_)) return;
  const double waited = is_timely ? to_seconds(now - held_.arrival) * settings_.tick_rate : 0;
  depth_ += (waited - depth_) * (counts_.due == 0 ? 1 : depth_smoothing);
  const InputCounts one{1, is_timely ? 0U : 1U, waited};
  counts_ += one;
  room += one;
}

wire::InputReport InputBuffer::report() const {
  const double milliseconds = std::clamp(to_milliseconds(earliness_), -1e6, 1e6);
  return {static_cast<std::uint32_t>(newest_), static_cast<float>(milliseconds),
          static_cast<std::uint32_t>(counts_.due), static_cast<std::uint32_t>(counts_.missed)};
}

}  // namespace tickflock::host
