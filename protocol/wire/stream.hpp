#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tickflock/basics.hpp>
#include <utility>
#include <vector>

#include "protocol/wire/constants.hpp"

// Reliable, ordered messages over packets that are neither. The stream is bytes: for each message a 32-bit length,
// then the message. The receiver acknowledges what it has consumed, so a slow reader slows the sender.
namespace tickflock::protocol {

class StreamSender {
 public:
  struct Segment {
    std::uint64_t offset = 0;
    Bytes bytes;
  };

  /// Small enough for any path.
  static constexpr std::size_t probe_bytes = 384;

  void push(Bytes message);
  /// The receiver has consumed the stream up to `offset`, and has `held` bytes more. What was never sent is ignored.
  void acknowledge(std::uint64_t offset, std::size_t held, Time now);
  /// If the receiver has got no further for `timeout`, goes back to the first byte that it lacks.
  ///
  /// After a few such tries in a row the sender backs off. It then sends only one small probe at a time, less and less
  /// often, since the receiver is paused or the path is dead. The first progress ends that.
  void rewind_if_stalled(Time now, Duration timeout);

  /// Lets the next segment begin with the newest bytes that the receiver has not confirmed, so that losing the packet
  /// which first had them delays nothing. It has no effect once they have been repeated a few times.
  void allow_repeat() { repeat_allowed_ = true; }
  [[nodiscard]] bool is_repeating() const { return repeat_allowed_; }
  /// Whether that would send anything again.
  [[nodiscard]] bool could_repeat() const { return repeats_left_ != 0 && cursor_ > received_ && !backed_off(); }

  /// A sender that waits for this before each push() holds at most a window and one message.
  [[nodiscard]] bool has_room() const { return queued_bytes() < stream_window_bytes; }
  [[nodiscard]] bool has_segment() const;
  /// Valid until the next push() or acknowledge().
  Segment next_segment(std::size_t max_bytes, Time now);

  [[nodiscard]] std::uint64_t acknowledged() const { return acknowledged_; }
  [[nodiscard]] std::uint64_t end() const { return base_ + buffer_.size(); }
  [[nodiscard]] std::size_t queued_bytes() const { return end() - acknowledged_; }

  /// It has had to go back, and the receiver has got no further since.
  [[nodiscard]] bool stalled() const { return stalls_ != 0; }
  [[nodiscard]] bool backed_off() const { return stalls_ > quick_retries; }

 private:
  static constexpr unsigned quick_retries = 3;
  static constexpr unsigned max_repeats = 3;
  /// A segment is not made longer than this by what it repeats, so a busy stream repeats nothing.
  static constexpr std::size_t max_repeating_bytes = probe_bytes;

  /// Its first offset, and the one past its last.
  std::pair<std::uint64_t, std::uint64_t> take_due(std::size_t max_bytes, Time now);

  /// If the receiver has it all, the last byte is sent again, to draw the acknowledgement that may have been lost.
  [[nodiscard]] std::uint64_t first_to_resend() const {
    return std::max(acknowledged_, std::min(received_, highest_sent_ - 1));
  }

  // Offsets in the stream:  base_ <= acknowledged_ <= received_ <= highest_sent_ <= end().
  std::vector<std::uint8_t> buffer_;  // starts at base_
  std::uint64_t base_ = 0, acknowledged_ = 0, received_ = 0, highest_sent_ = 0;
  /// The next byte to send.
  std::uint64_t cursor_ = 0;
  Time progress_;
  unsigned stalls_ = 0, repeats_left_ = 0;
  bool probe_due_ = false, repeat_allowed_ = false;
};

class StreamReceiver {
 public:
  explicit StreamReceiver(std::size_t max_message_bytes) : max_message_bytes_(max_message_bytes) {}

  /// Bytes outside the window are dropped, and will be sent again.
  void receive(std::uint64_t offset, Bytes bytes);
  /// The next whole message, aligned, and valid until the next call.
  std::optional<Bytes> next_message();

  [[nodiscard]] std::uint64_t consumed() const { return consumed_; }
  /// How many bytes follow those consumed, without a gap.
  [[nodiscard]] std::size_t held() const {
    return !held_.empty() && held_.front().first == consumed_
               ? static_cast<std::size_t>(held_.front().second - consumed_)
               : 0;
  }
  [[nodiscard]] bool has_unread() const { return !held_.empty(); }
  /// The sender announced a message that is over the limit. Nothing more can be read.
  [[nodiscard]] bool overflowed() const { return overflowed_; }

 private:
  static constexpr std::size_t max_gaps = 64;

  bool fill_message(std::size_t size);

  std::size_t max_message_bytes_;
  std::vector<std::uint8_t> window_;  // starts at base_
  std::uint64_t base_ = 0, consumed_ = 0;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> held_;  // sorted ranges that do not touch
  std::vector<std::uint8_t> message_;
  std::optional<std::uint32_t> message_size_;
  bool delivered_ = false, overflowed_ = false;
};

}  // namespace tickflock::protocol
