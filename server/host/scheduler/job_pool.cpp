#include "server/host/scheduler/job_pool.hpp"

#include "server/os/threads.hpp"

namespace tickflock::host {

JobPool::JobPool(const detail::JobHandlers& handlers) {
  for (const auto& [type, handler] : handlers) {
    Lane& lane = lanes_[type];
    lane.handler = handler;
    for (unsigned made = 0; made < handler.settings.threads; ++made)
      lane.threads.emplace_back([&lane](const std::stop_token& stop) { lane.work(stop); });
  }
}

const JobSettings* JobPool::settings_of(std::size_t type) const {
  const auto lane = lanes_.find(type);
  return lane == lanes_.end() ? nullptr : &lane->second.handler.settings;
}

bool JobPool::start(const std::shared_ptr<JobTask>& task) {
  Lane& lane = lanes_.at(task->type);
  const std::lock_guard lock(lane.mutex);
  // While every thread hangs, those that have timed out would otherwise keep their places.
  while (!lane.waiting.empty() && lane.waiting.front()->context.deadline <= Clock::now()) lane.waiting.pop_front();
  if (lane.waiting.size() >= lane.handler.settings.max_waiting) return false;
  lane.waiting.push_back(task);
  lane.wake.notify_one();
  return true;
}

void JobPool::Lane::work(const std::stop_token& stop) {
  os::name_thread("jobs", true);
  while (true) {
    std::unique_lock lock(mutex);
    if (!wake.wait(lock, stop, [&] { return !waiting.empty(); }) || stop.stop_requested()) return;
    const std::shared_ptr<JobTask> task = std::move(waiting.front());
    waiting.pop_front();
    lock.unlock();
    const std::stop_callback pass_on(stop, [&] { task->stop.request_stop(); });
    task->run(handler, Clock::now);
  }
}

}  // namespace tickflock::host
