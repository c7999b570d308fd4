#include "server/host/storage/patience.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "protocol/wire/constants.hpp"

namespace tickflock::storage {
namespace {

using namespace std::chrono_literals;

/// Longer than a sound disk's hiccups, and far shorter than a client waits for its server.
constexpr auto max_wait = 450ms;
/// A large step gets more time, as on a disk of this speed.
constexpr double slowest_bytes_per_second = 20e6;
/// So that a disk which is only just too slow does not fill the log.
constexpr auto time_to_end_alarm = 1s;
/// Later steps share the deadline of the last.
constexpr std::size_t max_expected = 4096;

}  // namespace

void Patience::expect(Mark mark, std::size_t bytes) {
  new_mark_ = mark;
  new_bytes_ += bytes;
  if (!is_late_) return;
  late_mark_ = mark;
  if (confirm_after_ == ConfirmAfter::write) embargo_.lift(mark);
}

void Patience::start_waiting(Time now) {
  const Mark mark = std::exchange(new_mark_, 0);
  const Time deadline =
      now + max_wait + from_seconds(static_cast<double>(std::exchange(new_bytes_, 0)) / slowest_bytes_per_second);
  if (expected_.size() == max_expected) {
    expected_.back().mark = mark;
  } else {
    expected_.push_back({mark, expected_.empty() ? deadline : std::max(deadline, expected_.back().deadline)});
  }
}

void Patience::review(const SaveFile::Status& status, Time now) {
  if (new_mark_ != 0) start_waiting(now);
  while (!expected_.empty() && expected_.front().mark <= status.safe) expected_.pop_front();
  is_late_ = !expected_.empty() && (status.cannot_write || now >= expected_.front().deadline);
  if (!is_late_) {
    if (!is_behind_ || status.safe < late_mark_ || now - last_late_ < time_to_end_alarm) return;
    is_behind_ = false;
    --counters_.saves_behind;
    spdlog::info("room {}: its save has caught up", room_);
    return;
  }
  raise_alarm();
  last_late_ = now;
  late_mark_ = expected_.back().mark;
  if (confirm_after_ == ConfirmAfter::write) return embargo_.lift(late_mark_);
  // Packets whose clients have given up their connections are of no use any more.
  const auto young = std::ranges::upper_bound(expected_, now - protocol::connection_timeout, {}, &Expected::deadline);
  if (young != expected_.begin()) embargo_.discard(std::prev(young)->mark);
}

void Patience::raise_alarm() {
  if (std::exchange(is_behind_, true)) return;
  ++counters_.saves_behind;
  ++counters_.late_saves;
  spdlog::error("room {}: its save is behind, so {}", room_,
                confirm_after_ == ConfirmAfter::write ? "a crash now would lose what its clients are confirmed"
                                                      : "its clients are sent nothing until the disk catches up");
}

}  // namespace tickflock::storage
