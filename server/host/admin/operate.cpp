#include "server/host/admin/operate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "protocol/base/text.hpp"
#include "server/host/inspector/inspect.hpp"
#include "server/host/lobby/json_table.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::admin {
namespace {

/// For a request that has a text which players are shown.
std::optional<HttpResponse> why_not_shown(const HttpRequest& request, std::string_view name, bool is_needed) {
  if (request.method != "POST") return json_error(405, "use POST");
  const std::string text = parameter(request, name);
  if (text.size() <= protocol::max_reason_bytes && detail::is_utf8(text) && !(is_needed && text.empty()))
    return std::nullopt;
  return json_error(
      400, fmt::format("{} must be {} to {} bytes of UTF-8", name, is_needed ? 1 : 0, protocol::max_reason_bytes));
}

HttpResponse kick(host::Room& room, const HttpRequest& request) {
  const std::optional<PlayerId> wanted = os::parse_number<PlayerId>(parameter(request, "player"));
  const std::string account = parameter(request, "account");
  if (wanted.has_value() == !account.empty()) return json_error(400, "give either player, a number, or account");
  cli::Json kicked = cli::Json::array();
  for (const auto& [player, session] : room.sessions()) {
    const bool is_meant = wanted ? player == *wanted : session.account == account;
    if (is_meant && room.kick(player, parameter(request, "reason"))) kicked.push_back(player);
  }
  return kicked.empty() ? json_error(404, "no such player") : json_response({{"kicked", kicked}});
}

/// Responds when the last room lets go of it.
struct Announcement {
  explicit Announcement(host::Respond own_respond) : respond(std::move(own_respond)) {}
  Announcement(const Announcement&) = delete;
  Announcement& operator=(const Announcement&) = delete;
  ~Announcement() { respond(json_response({{"told", told.load()}, {"rooms_missed", rooms_missed.load()}})); }

  host::Respond respond;
  std::atomic<std::size_t> told = 0, rooms_missed = 0;
};

}  // namespace

std::optional<HttpResponse> operate_room(host::Room& room, const HttpRequest& request, const std::string& action) {
  if (action == "/announce") {
    if (auto refusal = why_not_shown(request, "text", true)) return refusal;
    return json_response({{"told", room.announce(parameter(request, "text"))}});
  }
  if (action != "/kick" && action != "/close") return std::nullopt;
  if (auto refusal = why_not_shown(request, "reason", false)) return refusal;
  if (action == "/kick") return kick(room, request);
  room.begin_closing(parameter(request, "reason"));
  return json_response({{"closing", room.name()}});
}

HttpResponse open_room(host::Rooms& rooms, const std::string& name, const HttpRequest& request) {
  constexpr std::string_view option_prefix = "options.";
  if (request.method != "POST") return json_error(405, "use POST");
  if (!protocol::is_room_name(name)) return json_error(400, std::string(protocol::room_name_rule));
  TextMap options;
  auto access = access_names.begin();
  for (const auto& [key, value] : request.query) {
    if (key.starts_with(option_prefix)) {
      options[key.substr(option_prefix.size())] = value;
    } else if (key == "access") {
      access = std::ranges::find(access_names, value);
    } else {
      return json_error(400, "give each option as options.NAME=VALUE");
    }
  }
  if (access == access_names.end()) return json_error(400, "access must be named, public or private");
  try {
    const auto refused = rooms.open(name, options, static_cast<host::Access>(access - access_names.begin()));
    if (refused) return json_error(refused->why == host::Refusal::no_room ? 409 : 503, refused->goodbye.text);
  } catch (const host::BadValue& error) {
    return json_error(400, error.what());
  }
  return json_response({{"opening", name}});
}

void announce_everywhere(host::Rooms& rooms, const HttpRequest& request, const host::Respond& respond) {
  if (auto refusal = why_not_shown(request, "text", true)) return respond(*refusal);
  const auto announcement = std::make_shared<Announcement>(respond);
  const auto announce = [announcement, text = parameter(request, "text")](host::LiveRoom* room) {
    if (room != nullptr) {
      announcement->told += room->room()->announce(text);
    } else {
      ++announcement->rooms_missed;
    }
  };
  for (const host::RoomStatus& room : rooms.statuses()) {
    if (room.clients != 0) static_cast<void>(rooms.post(room.name, announce));
  }
}

}  // namespace tickflock::admin
