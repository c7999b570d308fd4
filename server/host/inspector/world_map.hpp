#pragma once

#include "server/host/inspector/requests.hpp"
#include "server/host/scheduler/live_room.hpp"

namespace tickflock::admin {

/// What the inspector's map draws of an area. Throws BadRequest.
HttpResponse world_map(host::LiveRoom& live, const HttpRequest& request);

}  // namespace tickflock::admin
