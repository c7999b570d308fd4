#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>
#include <tickflock/basics.hpp>
#include <vector>

namespace tickflock::host {

/// Says which room ticks next.
///
/// No room ticks before its deadline, and no thread rests while a room is due. The order matters only when several are
/// due at once, and then the cheap ones go first: a room lets others pass for a time that grows with what its last tick
/// cost. So when the threads cannot keep up, the rooms that cause that are the ones that are slowed. That time has a
/// limit, so none waits for ever.
template <class Room>
class TurnQueue {
 public:
  static constexpr int patience_per_cost = 30;
  static constexpr Duration max_patience = std::chrono::seconds(1);

  void add(Room room, Time deadline, Duration last_cost) {
    push(waiting_, {deadline, std::min(last_cost * patience_per_cost, max_patience), room});
  }

  /// Nothing if no room is due.
  std::optional<Room> take(Time now) {
    while (!waiting_.empty() && waiting_.front().time <= now) {
      Turn turn = pop(waiting_);
      turn.time += turn.patience;
      push(due_, turn);
    }
    if (due_.empty()) return std::nullopt;
    return pop(due_).room;
  }

  [[nodiscard]] bool empty() const { return waiting_.empty() && due_.empty(); }
  /// For when take() gave nothing, and it is not empty.
  [[nodiscard]] Time next_deadline() const { return waiting_.front().time; }

 private:
  struct Turn {
    Time time;
    Duration patience;
    Room room;
  };

  static void push(std::vector<Turn>& heap, const Turn& turn) {
    heap.push_back(turn);
    std::ranges::push_heap(heap, std::greater(), &Turn::time);
  }

  static Turn pop(std::vector<Turn>& heap) {
    std::ranges::pop_heap(heap, std::greater(), &Turn::time);
    const Turn first = heap.back();
    heap.pop_back();
    return first;
  }

  /// Two heaps, earliest first: by deadline, and once that has passed, by the end of their patience.
  std::vector<Turn> waiting_, due_;
};

}  // namespace tickflock::host
