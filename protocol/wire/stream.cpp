#include "protocol/wire/stream.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "protocol/base/assert.hpp"

namespace tickflock::protocol {
namespace {

constexpr std::size_t length_bytes = 4;
constexpr Duration max_probe_interval = 500ms;

/// Drops what is before `used` once that is half of the buffer, so that each byte moves about once.
void compact(std::vector<std::uint8_t>& buffer, std::uint64_t& base, std::uint64_t used) {
  if ((used - base) * 2 < buffer.size()) return;
  buffer.erase(buffer.begin(), buffer.begin() + static_cast<std::ptrdiff_t>(used - base));
  base = used;
}

}  // namespace

void StreamSender::push(Bytes message) {
  const auto length = std::bit_cast<std::array<std::uint8_t, length_bytes>>(static_cast<std::uint32_t>(message.size()));
  for (const std::uint8_t byte : length) buffer_.push_back(byte);
  buffer_.insert(buffer_.end(), message.begin(), message.end());
}

void StreamSender::acknowledge(std::uint64_t offset, std::size_t held, Time now) {
  if (offset > highest_sent_ || held > highest_sent_ - offset) return;
  if (offset <= acknowledged_ && offset + held <= received_) return;
  acknowledged_ = std::max(acknowledged_, offset);
  received_ = std::max(received_, offset + held);
  // What follows a probe was sent into the same silence as what came before it.
  cursor_ = backed_off() ? received_ : std::max(cursor_, received_);
  stalls_ = 0;
  probe_due_ = false;
  progress_ = now;
  compact(buffer_, base_, acknowledged_);
}

void StreamSender::rewind_if_stalled(Time now, Duration timeout) {
  const bool awaits_answer = highest_sent_ > acknowledged_ && cursor_ > first_to_resend() && !probe_due_;
  if (!awaits_answer) return;
  if (backed_off()) timeout = std::max(timeout, std::min(timeout * (stalls_ - quick_retries + 1), max_probe_interval));
  if (now - progress_ < timeout) return;
  ++stalls_;
  if (backed_off()) {
    probe_due_ = true;
  } else {
    cursor_ = first_to_resend();
  }
}

bool StreamSender::has_segment() const {
  return probe_due_ || cursor_ < std::min(end(), acknowledged_ + stream_window_bytes);
}

std::pair<std::uint64_t, std::uint64_t> StreamSender::take_due(std::size_t max_bytes, Time now) {
  if (!has_segment()) return {cursor_, cursor_};
  const bool is_probe = std::exchange(probe_due_, false);
  const std::uint64_t start = is_probe ? first_to_resend() : cursor_;
  const std::uint64_t stop = is_probe ? std::min(highest_sent_, start + std::min(max_bytes, probe_bytes))
                                      : std::min({end(), acknowledged_ + stream_window_bytes, start + max_bytes});
  if (start <= received_) progress_ = now;  // the wait for an answer begins
  if (!is_probe) cursor_ = stop;
  return {start, stop};
}

StreamSender::Segment StreamSender::next_segment(std::size_t max_bytes, Time now) {
  const bool repeats = std::exchange(repeat_allowed_, false) && could_repeat();
  auto [start, stop] = take_due(max_bytes, now);
  if (repeats) {
    const std::uint64_t longest = std::min<std::uint64_t>({max_bytes, max_repeating_bytes, stop - received_});
    start = std::min(start, stop - longest);
    --repeats_left_;
  }
  if (start == stop) return {};
  TICKFLOCK_ASSERT(base_ <= start && start < stop && stop <= end());
  if (stop > highest_sent_) repeats_left_ = max_repeats;
  highest_sent_ = std::max(highest_sent_, stop);
  return {start,
          Bytes(buffer_).subspan(static_cast<std::size_t>(start - base_), static_cast<std::size_t>(stop - start))};
}

void StreamReceiver::receive(std::uint64_t offset, Bytes bytes) {
  if (offset >= consumed_ + stream_window_bytes) return;
  std::uint64_t begin = std::max(offset, consumed_);
  std::uint64_t end = std::min(offset + bytes.size(), consumed_ + stream_window_bytes);
  if (begin >= end || (held_.size() >= max_gaps && begin > held_.front().second)) return;

  compact(window_, base_, consumed_);
  window_.resize(std::max<std::size_t>(window_.size(), end - base_));
  std::memcpy(&window_[begin - base_], &bytes[begin - offset], end - begin);

  std::erase_if(held_, [&](const auto& range) {
    if (range.second < begin || range.first > end) return false;
    begin = std::min(begin, range.first);
    end = std::max(end, range.second);
    return true;
  });
  held_.emplace(std::ranges::upper_bound(held_, std::pair(begin, end)), begin, end);
  if (held_.size() > max_gaps) held_.pop_back();
}

bool StreamReceiver::fill_message(std::size_t size) {
  if (!held_.empty() && held_.front().first == consumed_) {
    const std::size_t count = std::min<std::size_t>(size - message_.size(), held_.front().second - consumed_);
    const Bytes bytes = Bytes(window_).subspan(consumed_ - base_, count);
    message_.insert(message_.end(), bytes.begin(), bytes.end());
    held_.front().first = consumed_ += count;
    if (held_.front().first == held_.front().second) held_.erase(held_.begin());
  }
  return message_.size() == size;
}

std::optional<Bytes> StreamReceiver::next_message() {
  if (std::exchange(delivered_, false)) message_.clear();
  if (!message_size_) {
    if (!fill_message(length_bytes)) return std::nullopt;
    std::memcpy(&message_size_.emplace(), message_.data(), length_bytes);
    message_.clear();
  }
  overflowed_ = *message_size_ > max_message_bytes_;
  if (overflowed_ || !fill_message(*message_size_)) return std::nullopt;
  message_size_.reset();
  delivered_ = true;
  return Bytes(message_);
}

}  // namespace tickflock::protocol
