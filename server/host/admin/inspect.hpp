#pragma once

#include <string>
#include <vector>

#include "server/host/scheduler/live_room.hpp"
#include "server/host/transport/http.hpp"

// The JSON under /api. What takes a LiveRoom runs on that room's thread, between ticks.
namespace tickflock::admin {

host::HttpResponse json_error(unsigned status, const std::string& message);

host::HttpResponse list_rooms(const std::vector<host::RoomStatus>& rooms);

/// `rest` is the path after /api/rooms/NAME.
host::HttpResponse inspect_room(host::LiveRoom& room, const host::HttpRequest& request, const std::string& rest);

}  // namespace tickflock::admin
