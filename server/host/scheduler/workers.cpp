#include "server/host/scheduler/workers.hpp"

#include "server/os/threads.hpp"

namespace tickflock::host {

Workers::Workers(const char* name, unsigned count) {
  for (unsigned made = 0; made < count; ++made) {
    threads_.emplace_back([this, name] {
      os::name_thread(name, true);
      work();
    });
  }
}

void Workers::post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  wake_.notify_one();
}

std::optional<Time> Workers::busy_since() const {
  const std::lock_guard lock(mutex_);
  return starts_.empty() ? std::nullopt : std::optional(starts_.front());
}

void Workers::finish() {
  {
    const std::lock_guard lock(mutex_);
    finishing_ = true;
  }
  wake_.notify_all();
  threads_.clear();
}

void Workers::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return finishing_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    const auto start = starts_.insert(starts_.end(), Clock::now());
    lock.unlock();
    task();
    lock.lock();
    starts_.erase(start);
  }
}

}  // namespace tickflock::host
