#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <thread>
#include <tickflock/basics.hpp>
#include <vector>

namespace tickflock::host {

/// Background threads that run tasks in the order given. The caller bounds how many it gives.
class Workers {
 public:
  Workers(const char* name, unsigned count);
  ~Workers() { finish(); }

  /// From any thread. The task must not throw.
  void post(std::function<void()> task);
  /// When the oldest task that is under way began.
  [[nodiscard]] std::optional<Time> busy_since() const;
  /// Runs all that was posted, and ends the threads.
  void finish();

 private:
  void work();

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> tasks_;
  /// Of the tasks under way, oldest first.
  std::list<Time> starts_;
  bool finishing_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace tickflock::host
