#pragma once

#include <array>
#include <string>

#include "server/cli/json.hpp"
#include "server/host/scheduler/rooms.hpp"
#include "server/host/transport/http.hpp"

// The JSON under /api. What takes a LiveRoom runs on that room's thread, between ticks.
namespace tickflock::admin {

/// In the order of host::Access.
inline constexpr std::array<std::string_view, 3> access_names{"named", "public", "private"};

/// From the query. Empty if it is not given.
std::string parameter(const host::HttpRequest& request, std::string_view name);

host::HttpResponse json_response(const cli::Json& body, unsigned status = 200);
host::HttpResponse json_error(unsigned status, const std::string& message);

host::HttpResponse list_rooms(const host::Rooms& rooms);

/// `rest` is the path after /api/rooms/NAME.
host::HttpResponse inspect_room(host::LiveRoom& room, const host::HttpRequest& request, const std::string& rest);

}  // namespace tickflock::admin
