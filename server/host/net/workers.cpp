#include "server/host/net/workers.hpp"

#include "server/host/net/threads.hpp"

namespace tickflock::host {

Workers::Workers(const char* name, unsigned count) {
  for (unsigned made = 0; made < count; ++made) {
    threads_.emplace_back([this, name] {
      name_thread(name, true);
      work();
    });
  }
}

void Workers::post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  wake_.notify_one();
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
    lock.unlock();
    task();
  }
}

}  // namespace tickflock::host
