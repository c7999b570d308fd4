#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "server/host/room/crew.hpp"

namespace tickflock::host {

/// Helper threads that all rooms share. A room never waits for one to become free: it does the work itself meanwhile.
class ThreadCrew final : public Crew {
 public:
  ThreadCrew(unsigned threads_for_a_room, unsigned helpers);
  ~ThreadCrew() override;

  [[nodiscard]] unsigned size() const override { return size_; }
  void run(const std::function<void(unsigned member)>& work) override;

 private:
  struct Call {
    const std::function<void(unsigned)>& work;
    /// With the room's own thread.
    unsigned members = 1;
    unsigned helpers_at_work = 0;
    std::exception_ptr failure = nullptr;
  };

  void help();

  unsigned size_;
  std::mutex mutex_;
  std::condition_variable called_, finished_;
  /// Those that can take more helpers, oldest first. There is at most one for each thread that ticks rooms.
  std::vector<Call*> open_calls_;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace tickflock::host
