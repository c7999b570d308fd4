#pragma once

#include <deque>
#include <vector>

namespace tickflock::replication {

/// Objects that never move and are used again, with the memory that they hold, so that a steady tick allocates nothing.
template <class T>
class Pool {
 public:
  /// A new one, or one as it was given back.
  T& take() {
    if (spare_.empty()) return all_.emplace_back();
    T& last = *spare_.back();
    spare_.pop_back();
    return last;
  }

  void give_back(T& object) { spare_.push_back(&object); }

 private:
  std::deque<T> all_;
  std::vector<T*> spare_;
};

}  // namespace tickflock::replication
