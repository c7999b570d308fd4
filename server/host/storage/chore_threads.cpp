#include "server/host/storage/chore_threads.hpp"

#include "server/os/threads.hpp"

namespace tickflock::storage {
namespace {

/// With more waiting, one thread is not enough.
constexpr std::size_t max_gathered = 16;

}  // namespace

ChoreThreads::ChoreThreads(const char* name, unsigned count, SaveFile::Chore chore) : chore_(chore) {
  for (unsigned started = 0; started < count; ++started) threads_.emplace_back([this, name] { work(name); });
}

void ChoreThreads::set_gathering_time(Duration time) {
  const std::lock_guard lock(mutex_);
  gathering_time_ = time;
}

void ChoreThreads::post(std::weak_ptr<SaveFile> file) {
  {
    const std::lock_guard lock(mutex_);
    // Rooms that come and go while the disk hangs must leave nothing behind.
    if (queue_.size() > next_pruning_) {
      std::erase_if(queue_, [](const std::weak_ptr<SaveFile>& other) { return other.expired(); });
      next_pruning_ = 2 * queue_.size();
    }
    queue_.push_back(std::move(file));
    if (is_gathering_ && queue_.size() <= max_gathered) return;
  }
  wake_.notify_one();
}

void ChoreThreads::stop() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  wake_.notify_all();
  threads_.clear();
}

void ChoreThreads::run_waiting(std::unique_lock<std::mutex>& lock) {
  while (!queue_.empty()) {
    const std::weak_ptr<SaveFile> next = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    if (const std::shared_ptr<SaveFile> file = next.lock()) file->run(chore_);
    lock.lock();
  }
}

void ChoreThreads::work(const char* name) {
  os::name_thread(name);
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [&] { return is_stopping_ || !queue_.empty(); });
    if (queue_.empty()) return;
    run_waiting(lock);
    if (gathering_time_ == Duration::zero() || std::exchange(is_gathering_, true)) continue;
    wake_.wait_for(lock, gathering_time_);
    is_gathering_ = false;
    if (queue_.size() > max_gathered) wake_.notify_one();
  }
}

}  // namespace tickflock::storage
