#include "server/replication/budget.hpp"

#include <algorithm>

namespace tickflock::replication {
namespace {

using namespace std::chrono_literals;

constexpr double first_rate = 256 * 1024;
constexpr double min_rate = 4 * 1024;
/// Unused credit is kept this long, so that a tick with more changes than usual is not cut short.
constexpr double burst_seconds = 0.1;
constexpr std::size_t max_remembered_packets = 8192;

constexpr auto period = 200ms;
/// Delay above the path's own, in every sample of two periods running, that means a queue.
constexpr auto queue_delay = 60ms;
/// The path's own delay is the lowest seen in the last one to two of these.
constexpr auto path_memory = 15s;
constexpr unsigned max_futile_cuts = 2;
constexpr double heavy_loss = 1.0 / 3;
constexpr unsigned sustained_periods = 5;
constexpr auto stall_time = 1s;
constexpr Duration first_round_trip = 100ms;
constexpr Duration max_round_trip = 3s;

}  // namespace

Budget::Budget(double max_bytes_per_second, std::uint64_t first_sequence, Time now)
    : max_rate_(max_bytes_per_second),
      rate_(std::min(first_rate, max_rate_)),
      credit_(rate_ * burst_seconds / 2),
      refilled_(now),
      oldest_sequence_(first_sequence),
      round_trip_(first_round_trip),
      lowest_since_(now) {}

void Budget::refill(Time now, Duration send_interval) {
  const double seconds = to_seconds(now - std::exchange(refilled_, now));
  credit_ =
      std::min(credit_ + (rate_ * seconds), rate_ * std::max(burst_seconds, std::min(to_seconds(send_interval), 1.0)));
}

void Budget::sent(std::size_t bytes, bool needs_answer, Time now) {
  credit_ -= static_cast<double>(bytes);
  sent_.push({now, total_bytes_ += bytes});
  if (sent_.size() > max_remembered_packets) {
    sent_.pop();
    ++oldest_sequence_;
  }
  if (needs_answer && !unanswered_since_) unanswered_since_ = now;
}

bool Budget::stalled(Time now) const {
  return unanswered_since_ && now - *unanswered_since_ > stall_time + (2 * round_trip_);
}

void Budget::acknowledged(std::uint64_t newest, std::uint64_t received, Duration delay, Time arrival) {
  if (newest < oldest_sequence_ || newest - oldest_sequence_ >= sent_.size()) return;
  const Sent packet = sent_[newest - oldest_sequence_];
  sent_.pop(newest - oldest_sequence_ + 1);
  oldest_sequence_ = newest + 1;

  if (stalled(arrival)) {
    // What was sent into a stall says nothing about the link.
    ignore_sent_before_ = arrival;
    mark_.reset();
    starting_ = true;
  }
  unanswered_since_.reset();
  const Duration sample = std::clamp(arrival - packet.time - delay, Duration::zero(), max_round_trip);
  round_trip_ = lowest_ == Duration::max() ? sample : round_trip_ + ((sample - round_trip_) / 8);
  if (arrival - lowest_since_ > path_memory) {
    previous_lowest_ = std::exchange(lowest_, sample);
    lowest_since_ = arrival;
  }
  lowest_ = std::min(lowest_, sample);
  if (packet.time < ignore_sent_before_) return;

  period_lowest_ = std::min(period_lowest_, sample);
  const Mark now{arrival, newest, received, packet.total_bytes};
  if (mark_ && arrival - mark_->time < period) return;
  if (mark_) end_period(now);
  mark_ = now;
  period_lowest_ = Duration::max();
}

void Budget::end_period(const Mark& now) {
  const double arrived = std::clamp(static_cast<double>(static_cast<std::int64_t>(now.received - mark_->received)) /
                                        static_cast<double>(now.sequence - mark_->sequence),
                                    0.0, 1.0);
  const double delivered =
      static_cast<double>(now.total_bytes - mark_->total_bytes) * arrived / to_seconds(now.time - mark_->time);
  loss_ += (1 - arrived - loss_) / 8;
  lossy_periods_ = loss_ > heavy_loss ? lossy_periods_ + 1 : 0;
  delayed_periods_ = period_lowest_ - std::min(lowest_, previous_lowest_) > queue_delay ? delayed_periods_ + 1 : 0;

  if (delayed_periods_ == 0) futile_cuts_ = 0;
  if (delayed_periods_ >= 2) {
    const bool helped = period_lowest_ + (queue_delay / 4) < std::exchange(delay_at_cut_, period_lowest_);
    futile_cuts_ = helped ? 0 : futile_cuts_ + 1;
  }
  if (futile_cuts_ > max_futile_cuts) {
    // Sending less does not shorten it, so it is no queue of ours: the route has changed, or the client is slow.
    lowest_ = previous_lowest_ = period_lowest_;
    futile_cuts_ = delayed_periods_ = 0;
    starting_ = true;
  }

  if (delayed_periods_ >= 2 || lossy_periods_ >= sustained_periods) {
    // Aim just under what gets through. A link that loses at any rate is not talked down faster than by half.
    rate_ = std::max({min_rate, std::min(rate_, delivered) * 0.85, delayed_periods_ >= 2 ? 0 : rate_ / 2});
    credit_ = std::min(credit_, 0.0);
    lossy_periods_ = 0;
    starting_ = false;
    ignore_sent_before_ = now.time;  // wait to see the effect
  } else if (short_ && delayed_periods_ == 0) {
    rate_ *= starting_ ? 1.6 : 1.08;
  }
  rate_ = std::min(rate_, max_rate_);
  short_ = false;
}

}  // namespace tickflock::replication
