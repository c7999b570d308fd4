#pragma once

#include "server/host/inspector/requests.hpp"
#include "server/host/room/room.hpp"

namespace tickflock::admin {

/// One page of a room's sessions. Throws BadRequest.
Json clients_json(const host::Room& room, const HttpRequest& request);

}  // namespace tickflock::admin
