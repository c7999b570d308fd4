#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "server/host/storage/save_file.hpp"

namespace tickflock::storage {

/// Runs one kind of chore for all saves, in the order that they ask. A save waits here at most once.
///
/// Waking a thread costs more than a small write. So with a gathering time, a thread that has run out of work looks
/// again after that long, and meanwhile nobody wakes one for a few chores.
class ChoreThreads {
 public:
  ChoreThreads(const char* name, unsigned count, SaveFile::Chore chore);
  ~ChoreThreads() { stop(); }

  void set_gathering_time(Duration time);
  void post(std::weak_ptr<SaveFile> file);
  /// Waits for what has been posted. Nothing that is posted later is run.
  void stop();

 private:
  void work(const char* name);
  void run_waiting(std::unique_lock<std::mutex>& lock);

  SaveFile::Chore chore_;
  std::mutex mutex_;
  Duration gathering_time_{};
  std::condition_variable wake_;
  std::deque<std::weak_ptr<SaveFile>> queue_;
  std::size_t next_pruning_ = 0;
  bool is_gathering_ = false, is_stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace tickflock::storage
