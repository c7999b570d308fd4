#include "server/admin/agones.hpp"

#include <spdlog/spdlog.h>

#include <condition_variable>

#include "protocol/cli/json.hpp"
#include "protocol/cli/text_file.hpp"
#include "protocol/text.hpp"

namespace tickflock::admin {
namespace {

using namespace std::chrono_literals;
using cli::Json;

constexpr const char* sidecar_address = "127.0.0.1";
constexpr auto health_interval = 2s;
constexpr auto retry_interval = 250ms;
const std::string counter_path = "/v1beta1/counters/players";
const std::string list_path = "/v1beta1/lists/players";

/// False once a stop is requested.
bool pause(const std::stop_token& stop, Duration time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

/// Null if it is not there.
Json at(const Json& json, const char* pointer) {
  const Json::json_pointer path(pointer);
  return json.contains(path) ? json.at(path) : Json();
}

/// The API writes 64-bit numbers as strings.
std::string text_of(const Json& value) {
  return protocol::printable(value.is_string() ? value.get<std::string>() : value.dump());
}

bool is_passing_trouble(const HttpClient::Response& response) {
  return response.status == 0 || response.status == 429 || response.status > 501;
}

// Some versions of the sidecar answer 500 for a missing counter or list, and say so in words.
bool is_absent(const HttpClient::Response& response) { return response.status != 200 && !is_passing_trouble(response); }

}  // namespace

Agones::Agones(std::uint16_t port, Duration idle_time, host::Rooms& rooms, const host::Counters& counters)
    : port_(port),
      idle_time_(idle_time),
      rooms_(rooms),
      counters_(counters),
      watcher_([this](const std::stop_token& stop) { watch(stop); }),
      reporter_([this](const std::stop_token& stop) { report(stop); }),
      heart_([this](const std::stop_token& stop) { keep_healthy(stop); }) {}

void Agones::keep_healthy(const std::stop_token& stop) const {
  const HttpClient sidecar(sidecar_address, port_, stop);
  std::uint64_t ticks = 0;
  for (Time next = Clock::now() + retry_interval; pause(stop, next - Clock::now());) {
    const std::uint64_t now = rooms_.totals().ticks;
    const bool advancing = now != ticks && rooms_.stuck_room(Clock::now()).empty();
    const bool sent = advancing && sidecar.request("POST", "/health", "{}").status == 200;
    if (sent) ticks = now;
    next = std::max(next + (sent ? Duration(health_interval) : retry_interval), Clock::now());
  }
}

void Agones::report(const std::stop_token& stop) {
  const HttpClient sidecar(sidecar_address, port_, stop);
  for (bool warned = false; true;) {
    const HttpClient::Response response = sidecar.request("POST", "/ready", "{}");
    if (response.status == 200) break;
    if (!std::exchange(warned, true))
      spdlog::info("agones: waiting for the sidecar on port {}: {}", port_, protocol::printable(response.body));
    if (!pause(stop, retry_interval)) return;
  }
  spdlog::info("agones: ready");

  bool finished = false;
  while (pause(stop, retry_interval)) {
    finished = finished || is_finished();
    if (finished) rooms_.drain();
    const std::set<std::string> players = rooms_.players();
    if (has_counter_) update_counter(sidecar, counters_.sessions);
    if (has_list_) update_list(sidecar, players);
    if (finished && counters_.sessions == 0 && players.empty() &&
        sidecar.request("POST", "/shutdown", "{}").status == 200) {
      spdlog::info("agones: the allocated server is empty, so it asked to shut down");
      return;
    }
  }
}

bool Agones::is_finished() const {
  const Time allocated = allocated_at_;
  if (allocated == Time() || counters_.sessions != 0) return false;
  return counters_.sessions_begun > earlier_sessions_ || Clock::now() - allocated >= idle_time_;
}

void Agones::update_counter(const HttpClient& sidecar, std::size_t players) {
  if (told_count_ == players) return;
  const HttpClient::Response counter = sidecar.request("GET", counter_path);
  has_counter_ = !is_absent(counter);
  if (counter.status != 200) return;
  // A count above the capacity would be refused.
  const auto capacity =
      cli::parse_number<std::size_t>(text_of(at(Json::parse(counter.body, nullptr, false), "/capacity")));
  const std::string body = cli::to_text({{"count", std::to_string(std::min(players, capacity.value_or(players)))}});
  // At first there is nothing to tell, and an allocation may already have counted players in.
  if ((!told_count_ && players == 0) || sidecar.request("PATCH", counter_path, body).status == 200)
    told_count_ = players;
}

// One at a time, because the list may also hold values that an allocation put there.
void Agones::update_list(const HttpClient& sidecar, const std::set<std::string>& players) {
  if (told_players_ == players) return;
  const HttpClient::Response list = sidecar.request("GET", list_path);
  has_list_ = !is_absent(list);
  if (list.status != 200) return;
  bool answering = true;
  const auto tell = [&](const std::string& action, const std::string& player) {
    if (!answering) return false;
    const HttpClient::Response response =
        sidecar.request("POST", list_path + action, cli::to_text({{"value", player}}));
    if (response.status != 200)
      spdlog::debug("agones: {} gave {}: {}", action, response.status, protocol::printable(response.body));
    answering = !is_passing_trouble(response);  // any other refusal means that it was so already, or the list is full
    return answering;
  };
  std::erase_if(told_players_,
                [&](const std::string& player) { return !players.contains(player) && tell(":removeValue", player); });
  for (const std::string& player : players) {
    if (!told_players_.contains(player) && tell(":addValue", player)) told_players_.insert(player);
  }
}

void Agones::watch(const std::stop_token& stop) {
  const HttpClient sidecar(sidecar_address, port_, stop);
  do {
    sidecar.follow("/watch/gameserver", [this](const std::string& line) { on_update(line); });
  } while (pause(stop, retry_interval));
}

void Agones::on_update(const std::string& line) {
  const Json status = at(Json::parse(line, nullptr, false), "/result/status");
  if (!at(status, "/state").is_string() || state_ == text_of(at(status, "/state"))) return;
  state_ = text_of(at(status, "/state"));
  spdlog::info("agones: {}, at {}:{}", state_, text_of(at(status, "/address")), text_of(at(status, "/ports/0/port")));
  const std::uint64_t begun = counters_.sessions_begun;
  earlier_sessions_ = begun - std::min<std::uint64_t>(begun, counters_.sessions);
  allocated_at_ = state_ == "Allocated" ? Clock::now() : Time();
  wants_exit_ = state_ == "Shutdown";
}

}  // namespace tickflock::admin
