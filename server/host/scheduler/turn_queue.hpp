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
/// due at once, and then each is owed the same share of the threads' time. So a room that needs less than that keeps
/// its rate, and the rooms that cause an overload are the ones that are slowed.
///
/// This is fair queueing. Each room has an account of the time that it has used, and the one whose account will be
/// lowest after its tick goes first. Resting earns nothing: a room that falls due is brought up to the level of the
/// others.
template <class Room>
class TurnQueue {
 public:
  struct Account {
    Room room;
    Duration used{};
  };

  /// A room's next tick is taken to cost what its last one did.
  void add(const Account& account, Time deadline, Duration last_cost) {
    // A room waits until every other has used as much as it is charged, so a cap on that keeps its clients connected.
    const Duration most = longest_wait / static_cast<Duration::rep>(1 + waiting_.size() + due_.size());
    waiting_.push_back({account, deadline, std::min(last_cost, most)});
    std::ranges::push_heap(waiting_, std::greater(), &Turn::deadline);
  }

  /// Nothing if no room is due.
  std::optional<Account> take(Time now) {
    while (!waiting_.empty() && waiting_.front().deadline <= now) {
      Turn& turn = due_.emplace_back(pop(waiting_, &Turn::deadline));
      turn.account.used = std::max(turn.account.used, level_) + turn.charge;
      std::ranges::push_heap(due_, std::greater(), &Turn::used);
    }
    if (due_.empty()) return std::nullopt;
    const Turn turn = pop(due_, &Turn::used);
    level_ = std::max(level_, turn.used() - turn.charge);
    return turn.account;
  }

  [[nodiscard]] bool empty() const { return waiting_.empty() && due_.empty(); }
  /// For when take() gave nothing, and it is not empty.
  [[nodiscard]] Time next_deadline() const { return waiting_.front().deadline; }

 private:
  static constexpr Duration longest_wait = std::chrono::seconds(1);

  struct Turn {
    Account account;
    Time deadline;
    Duration charge;

    [[nodiscard]] Duration used() const { return account.used; }
  };

  static Turn pop(std::vector<Turn>& heap, auto key) {
    std::ranges::pop_heap(heap, std::greater(), key);
    const Turn first = heap.back();
    heap.pop_back();
    return first;
  }

  /// Two heaps, lowest first: by deadline, and once that has passed, by account.
  std::vector<Turn> waiting_, due_;
  Duration level_{};
};

}  // namespace tickflock::host
