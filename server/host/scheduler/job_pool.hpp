#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "server/host/room/job_desk.hpp"

namespace tickflock::host {

/// The threads that run jobs. Each kind of job has its own, and its own queue. A game with no jobs has none.
class JobPool final : public JobRunner {
 public:
  explicit JobPool(const detail::JobHandlers& handlers);

  [[nodiscard]] const JobSettings* settings_of(std::size_t type) const override;
  [[nodiscard]] bool start(const std::shared_ptr<JobTask>& task) override;

 private:
  /// Destroying it asks the functions that are running to stop, and waits for them.
  struct Lane {
    void work(const std::stop_token& stop);

    detail::JobHandler handler;
    std::mutex mutex;
    std::condition_variable_any wake;
    std::deque<std::shared_ptr<JobTask>> waiting;
    std::vector<std::jthread> threads;
  };

  std::map<std::size_t, Lane> lanes_;
};

}  // namespace tickflock::host
