#include "server/host/scheduler/live_room.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "protocol/base/secure_random.hpp"
#include "server/host/room/failure.hpp"
#include "server/host/transport/udp_socket.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_waiting_arrivals = 4096;
/// A crowd that joins at once is spread over several ticks, by number and, where views are large, by time.
constexpr std::size_t max_admissions_per_tick = 64;
constexpr int admission_times_per_period = 8;
constexpr std::size_t max_refusals_per_tick = 256;
constexpr std::size_t max_waiting_tasks = 16;
/// After the inspector last asked.
constexpr auto profiling_time = 5s;
/// A recorded room keeps its tick and its bookmarks for this long after anyone last looked at it.
constexpr auto unwatched_time = 5min;
/// A longer seek takes several turns, between which the room keeps its connections and answers the inspector.
constexpr auto seeking_time_per_turn = 500ms;

void add_system_times(const ecs::Feature& feature, std::map<std::string, double>& seconds) {
  for (const ecs::Feature::Child& child : feature.children()) {
    if (child.feature != nullptr) {
      add_system_times(*child.feature, seconds);
    } else {
      seconds[child.name] += to_seconds(child.timing.execute + child.timing.cleanup);
    }
  }
}

}  // namespace

LiveRoom::LiveRoom(std::string name, unsigned tick_rate, RoomPlan plan, std::optional<Time> last_tick)
    : name_(std::move(name)),
      plan_(std::move(plan)),
      life_(protocol::secure_random()),
      schedule_(Time(), tick_rate),
      status_{.name = name_, .last_tick = last_tick} {
  tick_milliseconds_.reserve(remembered_ticks);
}

bool LiveRoom::post(Arrival& arrival) {
  const std::lock_guard lock(mutex_);
  if (arrivals_.size() >= max_waiting_arrivals) return false;
  arrivals_.push_back(std::move(arrival));
  return true;
}

bool LiveRoom::post(Task task) {
  const std::lock_guard lock(mutex_);
  if (tasks_.size() >= max_waiting_tasks) return false;
  tasks_.push_back(std::move(task));
  return true;
}

RoomStatus LiveRoom::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void LiveRoom::add_totals_to(Totals& sum) const {
  const std::lock_guard lock(mutex_);
  sum += totals_;
}

void LiveRoom::add_players_to(std::set<std::string>& names) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [player, account] : players_)
    names.insert(account.empty() ? name_ + "/" + std::to_string(player) : account);
}

bool LiveRoom::deserted() const {
  const bool is_recording = deck_ && !room_->is_closing();
  const bool is_unwanted =
      is_recording ? name_ != main_room && Clock::now() > last_watched_ + unwatched_time : room_->is_finished();
  const std::lock_guard lock(mutex_);
  return is_unwanted && arrivals_.empty();
}

void LiveRoom::set_busy(Time since) {
  const std::lock_guard lock(mutex_);
  status_.busy_since = since;
}

void LiveRoom::time_systems() {
  room_->simulation().world().systems().set_timing(true);
  room_->simulation().world().replication().set_timing(true);
}

void LiveRoom::open(const Open& open, const Play& play) {
  set_busy(Clock::now());
  if (play) deck_ = play(name_, plan_);
  room_ = deck_ ? deck_->first_room() : open(name_, plan_);
  time_systems();
  const Time now = Clock::now();
  schedule_.restart(now);
  last_watched_ = now;
  const std::lock_guard lock(mutex_);
  status_.open = true;
  status_.last_tick = status_.last_tick.value_or(now);
  status_.busy_since.reset();
  publish_contents();
}

void LiveRoom::set_paused(bool paused) {
  if (!paused && deck_ && deck_->is_at_end()) deck_->seek(0);
  paused_ = paused;
  steps_ = 0;
}

void LiveRoom::take_inbox(Time now) {
  const auto take = [this]<class T>(std::deque<T>& queue) {
    const std::lock_guard lock(mutex_);
    std::optional<T> first;
    if (queue.empty()) return first;
    first = std::move(queue.front());
    queue.pop_front();
    return first;
  };
  // A refusal costs little, and must not keep those behind it waiting.
  for (std::size_t admitted = 0, seen = 0; admitted < max_admissions_per_tick && seen < max_refusals_per_tick; ++seen) {
    std::optional<Arrival> arrival = take(arrivals_);
    if (!arrival) break;
    admitted += room_->admit(arrival->request, std::move(arrival->transport), now) ? 1 : 0;
    if (Clock::now() - now > schedule_.period() / admission_times_per_period) break;
  }
  room_->lap(Profiler::Phase::joining);
  for (std::size_t count = 0; count < max_waiting_tasks; ++count) {
    const std::optional<Task> task = take(tasks_);
    if (!task) break;
    last_watched_ = now;
    try {
      (*task)(this);
    } catch (const std::exception&) {
      (*task)(nullptr);
    }
  }
  room_->lap(Profiler::Phase::inspecting);
}

Profiler& LiveRoom::profile() {
  profiled_until_ = Clock::now() + profiling_time;
  return room_->profile();
}

bool LiveRoom::follow_deck() {
  if (!room_->sessions().empty()) last_watched_ = Clock::now();
  std::unique_ptr<Room> next = deck_->prepare(seeking_time_per_turn);
  const bool has_sought = next != nullptr || deck_->target().has_value();
  if (next) {
    next->take_over_from(*room_);
    room_ = std::move(next);
    time_systems();
    tick_milliseconds_.clear();
    timed_ticks_ = 0;
  }
  // A seek is no late tick, and what follows it must not hurry.
  if (has_sought) schedule_ = TickSchedule(Clock::now(), deck_->tick_rate());
  if (deck_->is_at_end()) set_paused(true);
  return !has_sought && deck_->has_next_tick();
}

void LiveRoom::turn() {
  const Time start = Clock::now();
  set_busy(start);
  if (Profiler* profiler = room_->profiler()) profiler->begin_turn(start);
  take_inbox(start);
  if (start > profiled_until_) room_->stop_profiling();
  const bool can_tick = !deck_ || follow_deck();
  const bool ticks = can_tick && (!paused_ || steps_ > 0);
  if (paused_ && ticks) --steps_;
  room_->tick(start, !ticks);
  UdpSocket::flush();
  room_->lap(Profiler::Phase::sending);
  if (Profiler* profiler = room_->profiler()) profiler->end_turn(ticks);
  publish(start, ticks);
}

void LiveRoom::publish_contents() {
  status_.tick = room_->current_tick();
  status_.clients = room_->connected();
  const auto& sessions = room_->sessions();
  // Players' numbers only go up, so any change shows in the count or in the last.
  if (sessions.size() != players_.size() || (!sessions.empty() && sessions.rbegin()->first != players_.back().first)) {
    players_.clear();
    for (const auto& [player, session] : sessions) players_.emplace_back(player, session.account);
  }
  status_.sessions = sessions.size();
  status_.entities = room_->simulation().world().entity_count();
  status_.running_match = room_->running_match();
}

void LiveRoom::publish(Time start, bool ticked) {
  const Time end = Clock::now();
  const std::uint64_t skipped = schedule_.advance(end);
  last_cost_ = end - start;
  if (overload_.observe(end, skipped)) report_overload(last_cost_);
  const std::lock_guard lock(mutex_);
  status_.busy_since.reset();
  status_.overloaded = overload_.overloaded();
  status_.paused = paused_;
  publish_contents();
  totals_.traffic = room_->traffic();
  totals_.commands = room_->commands();
  totals_.inputs = room_->input_counts();
  if (end >= next_sample_) {
    next_sample_ = end + 1s;
    sample();
  }
  if (!ticked) return;
  status_.last_tick = end;
  ++totals_.ticks;
  tick_milliseconds_.resize(std::min(timed_ticks_ + 1, remembered_ticks));
  tick_milliseconds_[timed_ticks_++ % remembered_ticks] = static_cast<float>(to_milliseconds(end - start));
  totals_.tick_seconds.observe(to_seconds(end - start));
  totals_.overruns += end - start > schedule_.period() ? 1 : 0;
  totals_.skipped += skipped;
}

void LiveRoom::report_overload(Duration cost) const {
  if (overload_.overloaded()) {
    spdlog::warn("room {}: overloaded, so it runs slow: its own tick takes {:.1f} ms, and one is due every {:.1f} ms",
                 name_, to_milliseconds(cost), to_milliseconds(schedule_.period()));
  } else {
    spdlog::info("room {}: keeps its tick rate again", name_);
  }
}

void LiveRoom::sample() {
  for (const auto& [player, session] : room_->sessions()) {
    if (!session.peer) continue;
    totals_.round_trip_seconds.observe(to_seconds(session.peer->budget().round_trip()));
    totals_.loss.observe(session.peer->budget().loss());
    if (const InputBuffer* inputs = session.peer->inputs()) totals_.input_buffer_ticks.observe(inputs->depth());
  }
  for (auto& [system, seconds] : totals_.system_seconds) seconds = 0;
  add_system_times(room_->simulation().world().systems(), totals_.system_seconds);
  add_system_times(room_->simulation().world().replication(), totals_.system_seconds);
}

std::vector<float> LiveRoom::tick_milliseconds() const {
  std::vector<float> ordered = tick_milliseconds_;
  if (!ordered.empty())
    std::ranges::rotate(ordered, ordered.begin() + static_cast<std::ptrdiff_t>(timed_ticks_ % ordered.size()));
  return ordered;
}

void LiveRoom::close(const Goodbye& goodbye) {
  failed_ = goodbye.reason == Reason::room_failed;
  if (room_) room_->close(goodbye);
}

std::deque<Arrival> LiveRoom::turn_away_waiting() {
  const std::lock_guard lock(mutex_);
  for (const Task& task : std::exchange(tasks_, {})) task(nullptr);
  return std::exchange(arrivals_, {});
}

void LiveRoom::tear_down() {
  if (room_ && !failed_ && !deck_) {
    if (const auto error = failure_of([&] { room_->simulation().tear_down(); }))
      spdlog::error("room {}: teardown failed: {}", name_, *error);
  }
  room_.reset();
  deck_.reset();
}

}  // namespace tickflock::host
