#include "server/host/room/job_desk.hpp"

#include <spdlog/spdlog.h>

#include "server/host/room/failure.hpp"

namespace tickflock::host {
namespace {

using Outcome = JobEnded::Outcome;

/// A backend that is down fails every job, and must not fill the log. The metrics count them all.
constexpr auto warning_interval = std::chrono::seconds(5);

std::shared_ptr<JobTask> ended(std::shared_ptr<JobTask> task, Outcome outcome, std::string error) {
  task->outcome = outcome;
  task->error = std::move(error);
  task->has_ended = true;
  return task;
}

}  // namespace

void JobTask::run(const detail::JobHandler& handler, const std::function<Time()>& now) {
  const auto is_awaited = [&] { return now() < context.deadline && !stop.stop_requested(); };
  if (!is_awaited()) return;
  const std::optional<std::string> failure = failure_of([&] { result = handler.run(request, context); });
  // A function that gives up at its deadline has timed out, and the room will say so.
  if (!is_awaited()) return;
  outcome = failure ? Outcome::failed : Outcome::done;
  error = failure.value_or("");
  has_ended = true;
}

JobDesk::~JobDesk() {
  for (const auto& [id, task] : tasks_) task->stop.request_stop();
  counters_.jobs_under_way -= tasks_.size();
}

void JobDesk::take_new(detail::Stage& stage, Time now) {
  auto& jobs = stage.match.jobs;
  for (auto job = jobs.upper_bound(last_started_); job != jobs.end(); ++job) {
    last_started_ = job->first;
    const auto& task = tasks_[job->first] = prepare(stage.room, job->first, job->second, now);
    if (!task->has_ended) unstarted_.push_back({job->first, std::nullopt});
    ++counters_.jobs_under_way;
  }
}

void JobDesk::hand_over(const Embargo* embargo) {
  for (auto job = unstarted_.rbegin(); job != unstarted_.rend() && !job->mark; ++job)
    job->mark = embargo != nullptr ? embargo->required() : 0;
  for (; !unstarted_.empty(); unstarted_.pop_front()) {
    const auto task = tasks_.find(unstarted_.front().id);
    if (task == tasks_.end()) continue;  // it has timed out
    if (embargo != nullptr && !embargo->is_lifted(*unstarted_.front().mark)) return;
    start(task->second);
  }
}

std::shared_ptr<JobTask> JobDesk::prepare(const std::string& room, JobId id, detail::PendingJob& job, Time now) const {
  auto task = std::make_shared<JobTask>();
  const JobSettings* settings = runner_ != nullptr ? runner_->settings_of(job.type) : nullptr;
  const bool was_interrupted = job.epoch != 0;
  if (!was_interrupted) job.epoch = epoch_;
  task->context = {room, fmt::format("{:016x}-{}", job.epoch, id),
                   now + (settings != nullptr ? settings->timeout : Duration()), task->stop.get_token()};
  if (was_interrupted && (settings == nullptr || !settings->retry))
    return ended(task, Outcome::interrupted, "its room or the server stopped before it had ended");
  if (settings == nullptr) return ended(task, Outcome::failed, "the server has no function for this job");
  task->type = job.type;
  task->request = job.request;
  return task;
}

void JobDesk::start(const std::shared_ptr<JobTask>& task) const {
  if (runner_->start(task)) return;
  ended(task, Outcome::failed,
        fmt::format("{} such jobs are waiting already", runner_->settings_of(task->type)->max_waiting));
}

void JobDesk::collect(const detail::Stage& stage, InputReader& reader, Time now) {
  for (auto at = tasks_.begin(); at != tasks_.end();) {
    const auto& [id, task] = *at;
    const bool has_ended = task->has_ended;
    if (!has_ended && now < task->context.deadline) {
      ++at;
      continue;
    }
    const JobEnded end =
        has_ended ? JobEnded{id, task->outcome, task->error} : JobEnded{id, Outcome::timed_out, "it took too long"};
    const detail::PendingJob& job = stage.match.jobs.at(id);
    reader.add_job_ended(job, end, has_ended && task->result ? &*task->result : nullptr);
    if (end.outcome != Outcome::done) warn(stage.room, job.type, end, now);
    ++counters_.jobs_ended.at(static_cast<std::size_t>(end.outcome));
    --counters_.jobs_under_way;
    task->stop.request_stop();
    at = tasks_.erase(at);
  }
}

void JobDesk::warn(const std::string& room, std::size_t type, const JobEnded& end, Time now) {
  if (now < next_warning_) return;
  next_warning_ = now + warning_interval;
  spdlog::warn("room {}: the job {} is not done: {}", room, schema_.types()[type].name, end.error);
}

}  // namespace tickflock::host
