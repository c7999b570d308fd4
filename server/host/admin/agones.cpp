#include "server/host/admin/agones.hpp"

#include <spdlog/spdlog.h>

#include "server/host/admin/agones_json.hpp"
#include "server/host/admin/agones_players.hpp"
#include "server/os/pause.hpp"

namespace tickflock::admin {
namespace {

using namespace std::chrono_literals;
using os::pause;

constexpr const char* sidecar_address = "127.0.0.1";
constexpr auto health_interval = 2s;
constexpr auto retry_interval = 250ms;
constexpr auto max_shutdown_time = 1s;
/// Agones takes up to a second to show a change to its allocator, and as long to show an allocation to the server.
constexpr auto consistency_time = 2s;

}  // namespace

Agones::Agones(std::uint16_t port, Duration idle_time, const host::Rooms& rooms, const Health& health,
               const host::Counters& counters, std::function<void()> stop_server)
    : port_(port),
      idle_time_(idle_time),
      rooms_(rooms),
      health_(health),
      counters_(counters),
      stop_server_(std::move(stop_server)),
      expected_(idle_time),
      watcher_([this](const std::stop_token& stop) { watch(stop); }),
      reporter_([this](const std::stop_token& stop) { report(stop); }),
      heart_([this](const std::stop_token& stop) { keep_healthy(stop); }) {}

void Agones::shut_down() {
  std::unique_lock lock(mutex_);
  shutdown_wanted_ = true;
  changed_.notify_all();
  changed_.wait_for(lock, max_shutdown_time, [&] { return shutdown_told_; });
}

void Agones::keep_healthy(const std::stop_token& stop) const {
  const HttpClient sidecar(sidecar_address, port_, stop);
  for (Time next = Clock::now() + retry_interval; pause(stop, next - Clock::now());) {
    const bool sent =
        health_.why_not_live(Clock::now()).empty() && sidecar.request("POST", "/health", "{}").status == 200;
    next = std::max(next + (sent ? Duration(health_interval) : retry_interval), Clock::now());
  }
}

bool Agones::become_ready(const HttpClient& sidecar, const std::stop_token& stop) const {
  for (bool warned = false; !rooms_.draining();) {
    const HttpClient::Response response = sidecar.request("POST", "/ready", "{}");
    if (response.status == 200) {
      spdlog::info("agones: ready");
      break;
    }
    if (!std::exchange(warned, true))
      spdlog::info("agones: waiting for the sidecar on port {}: {}", port_, protocol::printable(response.body));
    if (!pause(stop, retry_interval)) return false;
  }
  return true;
}

void Agones::report(const std::stop_token& stop) {
  const HttpClient sidecar(sidecar_address, port_, stop);
  if (!become_ready(sidecar, stop)) return;
  AgonesPlayers players(sidecar, idle_time_, rooms_, counters_);
  bool stopping = false;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested() && !shutdown_told_) {
    const Seen seen = seen_;
    const bool shutdown_wanted = shutdown_wanted_;
    lock.unlock();

    const bool offering = !served_since_ && !rooms_.draining();
    players.update(offering);
    expect_labelled_players(seen);
    update_label(sidecar, seen, offering);
    const bool finished = is_finished(seen, players.has_reservations() || expected_.places() > 0);
    if ((finished || seen.state == "Shutdown") && !std::exchange(stopping, true) && !rooms_.draining()) {
      if (finished) spdlog::info("agones: the allocated server is empty, so it shuts down");
      stop_server_();
    }
    const bool told =
        shutdown_wanted && (seen.state == "Shutdown" || sidecar.request("POST", "/shutdown", "{}").status == 200);

    lock.lock();
    shutdown_told_ = told;
    changed_.notify_all();
    changed_.wait_for(lock, stop, retry_interval, [&] { return shutdown_wanted_ != shutdown_wanted; });
  }
}

bool Agones::has_served(const Seen& seen) const {
  if (!seen.allocated_at || counters_.sessions != 0) return false;
  return counters_.sessions_begun > seen.earlier_sessions || Clock::now() - *seen.allocated_at >= idle_time_;
}

// A server that has served first stops offering room, and then waits for any allocation that was already on its way.
bool Agones::is_finished(const Seen& seen, bool has_reservations) {
  const Time now = Clock::now();
  // A counter with no capacity cannot tell how many that allocation was for, so they all get their full time.
  if (served_since_ && seen.allocated_at > served_since_) stays_until_ = *seen.allocated_at + idle_time_;
  if (!has_served(seen) || has_reservations || now < stays_until_) {
    served_since_.reset();
    return false;
  }
  if (!served_since_) served_since_ = now;
  return now - *served_since_ >= consistency_time;
}

void Agones::expect_labelled_players(const Seen& seen) {
  const std::uint64_t allocations = seen.allocations - std::exchange(allocations_expected_, seen.allocations);
  const bool has_label = !seen.session_ready.empty();
  expected_.update(has_label ? static_cast<std::int64_t>(allocations) : 0, counters_.sessions_begun, Clock::now());
}

// An allocation can lock a server by setting this label to false, and it is then for the server to set it back.
void Agones::update_label(const HttpClient& sidecar, const Seen& seen, bool offering) const {
  if (seen.session_ready.empty()) return;
  const auto expected = static_cast<std::size_t>(expected_.places());
  const std::string wanted = offering && health_.why_not_ready(Clock::now(), expected).empty() ? "true" : "false";
  if (seen.session_ready == wanted) return;
  const std::string label = cli::to_text({{"key", "gs-session-ready"}, {"value", wanted}});
  static_cast<void>(sidecar.request("PUT", "/metadata/label", label));
}

void Agones::watch(const std::stop_token& stop) {
  const HttpClient sidecar(sidecar_address, port_, stop);
  do {
    sidecar.follow("/watch/gameserver", [this](const std::string& line) { on_update(line); });
  } while (pause(stop, retry_interval));
}

void Agones::on_update(const std::string& line) {
  const cli::Json update = cli::Json::parse(line, nullptr, false);
  const std::string state = text_at(update, "/result/status/state");
  const std::string last_allocated = text_at(update, "/result/object_meta/annotations/agones.dev~1last-allocated");
  if (state.empty()) return;
  const std::lock_guard lock(mutex_);
  seen_.session_ready = text_at(update, "/result/object_meta/labels/agones.dev~1sdk-gs-session-ready");
  const bool changed_state = std::exchange(seen_.state, state) != state;
  const bool allocated_again = std::exchange(seen_.last_allocated, last_allocated) != last_allocated;
  if (!changed_state && !allocated_again) return;

  const std::string address = text_at(update, "/result/status/address");
  const std::string port = text_at(update, "/result/status/ports/0/port");
  const std::string where = address.empty() || port.empty() ? "" : ", at " + address + ":" + port;
  spdlog::info("agones: {}{}{}", state, changed_state ? "" : " again", where);
  seen_.allocations += state == "Allocated" ? 1 : 0;
  seen_.allocated_at = state == "Allocated" ? std::optional(Clock::now()) : std::nullopt;
  // The first allocation's players can be here before the news of it is. At a later one, those here are of an earlier.
  const std::uint64_t begun = counters_.sessions_begun;
  seen_.earlier_sessions = begun - (changed_state ? std::min<std::uint64_t>(begun, counters_.sessions) : 0);
}

}  // namespace tickflock::admin
