#pragma once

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

  void push(Bytes message);
  /// Offsets that were never sent are ignored.
  void acknowledge(std::uint64_t offset, Time now);
  /// Goes back to the first unacknowledged byte if nothing was acknowledged for `timeout`.
  void rewind_if_stalled(Time now, Duration timeout);

  /// A sender that waits for this before each push() holds at most a window and one message.
  [[nodiscard]] bool has_room() const { return queued_bytes() < stream_window_bytes; }
  [[nodiscard]] bool has_segment() const;
  /// Valid until the next push() or acknowledge().
  Segment next_segment(std::size_t max_bytes, Time now);

  [[nodiscard]] std::uint64_t acknowledged() const { return acknowledged_; }
  [[nodiscard]] std::uint64_t end() const { return base_ + buffer_.size(); }
  [[nodiscard]] std::size_t queued_bytes() const { return end() - acknowledged_; }

 private:
  std::vector<std::uint8_t> buffer_;
  std::uint64_t base_ = 0, acknowledged_ = 0, cursor_ = 0, highest_sent_ = 0;
  Time progress_;
};

class StreamReceiver {
 public:
  explicit StreamReceiver(std::size_t max_message_bytes) : max_message_bytes_(max_message_bytes) {}

  /// Bytes outside the window are dropped, and will be sent again.
  void receive(std::uint64_t offset, Bytes bytes);
  /// The next whole message, aligned, and valid until the next call.
  std::optional<Bytes> next_message();

  [[nodiscard]] std::uint64_t consumed() const { return consumed_; }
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
