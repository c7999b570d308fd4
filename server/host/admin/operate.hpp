#pragma once

#include <optional>
#include <string>

#include "server/host/scheduler/rooms.hpp"
#include "server/host/transport/http.hpp"

// The routes with which an operator acts on rooms and players. docs/operations.md lists them.
namespace tickflock::admin {

/// On the room's thread. `action` is the path after /api/rooms/NAME. Nothing if that is none of these routes.
std::optional<host::HttpResponse> operate_room(host::Room& room, const host::HttpRequest& request,
                                               const std::string& action);

host::HttpResponse open_room(host::Rooms& rooms, const std::string& name, const host::HttpRequest& request);

/// It responds when every room has.
void announce_everywhere(host::Rooms& rooms, const host::HttpRequest& request, const host::Respond& respond);

}  // namespace tickflock::admin
