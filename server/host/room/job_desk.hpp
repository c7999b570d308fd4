#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <tickflock/jobs.hpp>

#include "server/host/room/embargo.hpp"
#include "server/host/room/input_reader.hpp"

namespace tickflock::host {

/// One attempt at a job. A room and a runner share it.
struct JobTask {
  /// On the runner's thread. It catches what the game's function throws.
  void run(const detail::JobHandler& handler, const std::function<Time()>& now);

  std::size_t type = 0;
  std::vector<std::uint8_t> request;
  std::stop_source stop;
  JobContext context;

  /// The room may read the rest once this is set.
  std::atomic<bool> has_ended = false;
  JobEnded::Outcome outcome = JobEnded::Outcome::done;
  std::optional<detail::JobResult> result;
  std::string error;
};

/// What runs a server's jobs: threads, or the fixture's virtual time. Rooms call it from their own threads.
class JobRunner {
 public:
  virtual ~JobRunner() = default;

  /// Null if the game has given no function for this type of job.
  [[nodiscard]] virtual const JobSettings* settings_of(std::size_t type) const = 0;
  /// False if too many are waiting. It must not wait itself.
  [[nodiscard]] virtual bool start(const std::shared_ptr<JobTask>& task) = 0;
};

/// A room's jobs that are under way. It hands new ones to the runner, and makes an input of each that ends.
class JobDesk {
 public:
  /// `runner` may be null.
  JobDesk(const Schema& schema, std::uint64_t epoch, JobRunner* runner, Counters& counters)
      : schema_(schema), epoch_(epoch), runner_(runner), counters_(counters) {}
  JobDesk(const JobDesk&) = delete;
  JobDesk& operator=(const JobDesk&) = delete;
  /// Asks the jobs that are left to stop.
  ~JobDesk();

  /// After a tick: those that the game has started, or that came with a save.
  void take_new(detail::Stage& stage, Time now);
  /// After that. With an embargo, a job goes to the runner only when the disk has it, so that no crash can forget one
  /// that has done something.
  void hand_over(const Embargo* embargo);
  /// Before a tick.
  void collect(const detail::Stage& stage, InputReader& reader, Time now);

 private:
  struct Unstarted {
    JobId id;
    /// What it waits for, once that is known.
    std::optional<Mark> mark;
  };

  [[nodiscard]] std::shared_ptr<JobTask> prepare(const std::string& room, JobId id, detail::PendingJob& job,
                                                 Time now) const;
  void start(const std::shared_ptr<JobTask>& task) const;
  void warn(const std::string& room, std::size_t type, const JobEnded& end, Time now);

  const Schema& schema_;
  std::uint64_t epoch_;
  JobRunner* runner_;
  Counters& counters_;
  std::map<JobId, std::shared_ptr<JobTask>> tasks_;
  std::deque<Unstarted> unstarted_;
  JobId last_started_ = 0;
  Time next_warning_;
};

}  // namespace tickflock::host
