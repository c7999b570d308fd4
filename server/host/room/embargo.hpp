#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "server/host/room/transport.hpp"

namespace tickflock::host {

/// Counts what a room has handed to the disk. The disk takes it in that order.
using Mark = std::uint64_t;

/// Keeps a room's packets back until the disk has what they tell of, so that the room itself never waits.
///
/// The room says which mark its packets depend on, and sends them as usual. Those that come too early wait here,
/// and the thread that finishes the write sends them. To a client a slow disk is thus a longer path. In a
/// large room the write is done before most packets are made, and those go out at once.
class Embargo {
 public:
  /// For each connection. More are dropped, as a network would drop them.
  static constexpr std::size_t max_held_packets = 512;

  /// `after_sending` is called on a thread that has sent held packets.
  explicit Embargo(std::function<void()> after_sending = [] {}) : after_sending_(std::move(after_sending)) {}

  // From the room.

  /// The result must not outlive this. The connection itself closes when its last packet has gone.
  [[nodiscard]] std::unique_ptr<Transport> cover(std::unique_ptr<Transport> transport);
  /// All that is sent from now on waits for this mark.
  void require(Mark mark) { required_ = mark; }
  [[nodiscard]] Mark required() const { return required_; }
  /// After a tick's packets, in case one was held just as its mark was lifted.
  void send_what_is_due() {
    if (std::exchange(has_held_, false)) settle(0, 0);
  }

  // From any thread.

  [[nodiscard]] bool is_lifted(Mark mark) const { return mark <= lifted_; }
  /// Sends what waits for this mark or an earlier one.
  void lift(Mark mark) { settle(mark, 0); }
  /// Drops it.
  void discard(Mark mark) { settle(0, mark); }

 private:
  struct Line;
  class Covered;

  /// In the order that they were sent, which is that of their marks.
  struct Packets {
    struct Held {
      std::shared_ptr<Line> line;
      Mark mark;
      std::size_t size;
    };

    std::vector<Held> held;
    std::vector<std::uint8_t> bytes;
  };

  void hold(const std::shared_ptr<Line>& line, Bytes packet);
  void settle(Mark lifted, Mark discarded);
  /// From `waiting_` to `sending_`. False if none is due.
  bool take_due();
  void send_taken();

  Mark required_ = 0;
  std::atomic<Mark> lifted_ = 0;
  /// In this tick.
  bool has_held_ = false;
  std::mutex mutex_;
  Mark discarded_ = 0;
  Packets waiting_;
  /// One thread sends at a time, and goes on until nothing is due.
  bool is_sending_ = false;
  Packets sending_;
  std::function<void()> after_sending_;
};

}  // namespace tickflock::host
