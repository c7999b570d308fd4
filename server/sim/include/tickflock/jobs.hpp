#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <tickflock/detail/match_state.hpp>
#include <tickflock/detail/record.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace tickflock {

/// What a job's function is told besides its request.
struct JobContext {
  std::string room;
  /// No other job has this key, on any server, and a retry has the same. A backend can use it to do the work only once.
  std::string key;
  /// When the job times out. Whatever the function returns after that is dropped.
  Time deadline;
  /// Requested when nobody waits for the result any more.
  std::stop_token stop;
};

/// For one kind of job. Each kind has its own threads and queue, so a backend that hangs holds up no other.
struct JobSettings {
  unsigned threads = 4;
  /// Beyond this, a job fails at once.
  std::size_t max_waiting = 1024;
  /// The wait for a thread counts too.
  Duration timeout = std::chrono::seconds(10);
  /// A job that a restart interrupted is run again. Otherwise it ends as interrupted.
  bool retry = false;
};

class Jobs;

namespace detail {

struct JobResult {
  std::size_t type;
  std::vector<std::uint8_t> table;
};

struct JobHandler {
  JobSettings settings;
  std::function<std::optional<JobResult>(Bytes request, const JobContext&)> run;
};

/// By their request's index in the schema.
using JobHandlers = std::map<std::size_t, JobHandler>;
inline const JobHandlers& handlers_of(const Jobs& jobs);

}  // namespace detail

/// The functions that do a game's jobs. docs/matches.md is the guide.
class Jobs {
 public:
  /// `work(request, context)` returns a table marked (job_result), or nothing. It fails by throwing. It runs on the
  /// job's own threads, several at once, so it must not touch a world.
  template <class Request, class Work>
  void handle(Work work, const JobSettings& settings = {}) {
    static_assert(detail::Reflect<Request>::role == Role::job, "this table is not marked (job)");
    if (settings.threads == 0 || settings.max_waiting == 0 || settings.timeout <= Duration::zero())
      throw std::invalid_argument(detail::type_of<Request>().name +
                                  ": threads, max_waiting and timeout must be above 0");
    const auto run = [work = std::move(work)](Bytes table, const JobContext& context) {
      return result_of([&] { return work(detail::read_record<Request>(table), context); });
    };
    handlers_[detail::Reflect<Request>::index] = {settings, run};
  }

 private:
  friend const detail::JobHandlers& detail::handlers_of(const Jobs& jobs);

  template <class Call>
  static std::optional<detail::JobResult> result_of(Call call) {
    using Result = std::invoke_result_t<Call>;
    if constexpr (std::is_void_v<Result>) {
      call();
      return std::nullopt;
    } else {
      static_assert(detail::Reflect<Result>::role == Role::job_result, "a job returns a table marked (job_result)");
      const Result result = call();
      const Type& type = detail::type_of<Result>();
      std::vector<std::uint8_t> table = detail::write_table(type, detail::values_of(result));
      detail::check_job_table(type, table);
      return detail::JobResult{detail::Reflect<Result>::index, std::move(table)};
    }
  }

  detail::JobHandlers handlers_;
};

inline const detail::JobHandlers& detail::handlers_of(const Jobs& jobs) { return jobs.handlers_; }

}  // namespace tickflock
