#include "server/host/admin/agones_players.hpp"

#include <spdlog/spdlog.h>

#include "server/host/admin/agones_json.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::admin {
namespace {

bool is_passing_trouble(const HttpClient::Response& response) {
  return response.status == 0 || response.status == 429 || response.status > 501;
}

}  // namespace

void AgonesPlayers::update(bool offering) {
  offer(counter_, offering);
  offer(list_, offering);
  update_counter();
  update_list();
}

std::optional<AgonesPlayers::Figures> AgonesPlayers::read(Resource& resource) const {
  if (!resource.exists) return std::nullopt;
  const HttpClient::Response response = sidecar_.request("GET", resource.path);
  // Some versions of the sidecar answer 500 for a missing counter or list, and say so in words.
  resource.exists = response.status == 200 || is_passing_trouble(response);
  if (response.status != 200) return std::nullopt;
  const cli::Json body = cli::Json::parse(response.body, nullptr, false);
  const auto number = [&](const char* pointer) {
    return os::parse_number<std::int64_t>(text_at(body, pointer)).value_or(0);
  };
  return Figures{number("/count"), number("/capacity")};
}

bool AgonesPlayers::patch(const Resource& resource, const char* field, std::int64_t value) const {
  return sidecar_.request("PATCH", resource.path, cli::to_text({{field, std::to_string(value)}})).status == 200;
}

void AgonesPlayers::offer(Resource& resource, bool offering) const {
  std::optional<std::int64_t>& withdrawn = resource.withdrawn_capacity;
  if (offering && withdrawn && patch(resource, "capacity", *withdrawn)) withdrawn.reset();
  if (offering || withdrawn) return;
  const std::optional<Figures> figures = read(resource);
  if (figures && patch(resource, "capacity", 0)) withdrawn = figures->capacity;
}

// By differences, because setting the count would undo an allocation that came in between.
void AgonesPlayers::update_counter() {
  const std::optional<Figures> counter = read(counter_);
  if (!counter) return;
  reservations_.update(counter->count - last_count_, counters_.sessions_begun, Clock::now());
  last_count_ = counter->count;
  // A count above the capacity would be refused.
  const std::int64_t taken = static_cast<std::int64_t>(counters_.sessions) + reservations_.places();
  const std::int64_t wanted = std::min(taken, counter->capacity);
  if (wanted != counter->count && patch(counter_, "countDiff", wanted - counter->count)) last_count_ = wanted;
}

// One at a time, because the list may also hold values that an allocation put there.
void AgonesPlayers::update_list() {
  if (!list_.exists) return;
  const std::set<std::string> players = rooms_.players();
  if (listed_ == players || !read(list_)) return;
  bool answering = true;
  const auto tell = [&](const std::string& action, const std::string& player) {
    if (!answering) return false;
    const HttpClient::Response response =
        sidecar_.request("POST", list_.path + action, cli::to_text({{"value", player}}));
    if (response.status != 200)
      spdlog::debug("agones: {} gave {}: {}", action, response.status, protocol::printable(response.body));
    answering = !is_passing_trouble(response);  // any other refusal means that it was so already, or the list is full
    return answering;
  };
  std::erase_if(listed_,
                [&](const std::string& player) { return !players.contains(player) && tell(":removeValue", player); });
  for (const std::string& player : players) {
    if (!listed_.contains(player) && tell(":addValue", player)) listed_.insert(player);
  }
}

}  // namespace tickflock::admin
