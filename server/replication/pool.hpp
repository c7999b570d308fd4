#pragma once

#include <deque>
#include <memory_resource>
#include <vector>

namespace tickflock::replication {

/// Objects that never move and are used again, with the memory that they hold, so that a steady tick allocates nothing.
///
/// They lie side by side in a few large blocks. Strewn over the heap, each would be on a page of its own, and in a
/// large world finding the pages costs more than reading them.
template <class T>
class Pool {
 public:
  /// One as it was given back, or else a new one that is made from the arguments.
  template <class... Arguments>
  T& take(const Arguments&... arguments) {
    if (spare_.empty()) return all_.emplace_back(arguments...);
    T& last = *spare_.back();
    spare_.pop_back();
    return last;
  }

  /// With those that were given back.
  [[nodiscard]] std::size_t size() const { return all_.size(); }

  void give_back(T& object) { spare_.push_back(&object); }

 private:
  std::pmr::monotonic_buffer_resource memory_{std::pmr::new_delete_resource()};
  std::pmr::deque<T> all_{&memory_};
  std::vector<T*> spare_;
};

}  // namespace tickflock::replication
