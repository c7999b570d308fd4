#pragma once

#include "server/host/inspector/requests.hpp"
#include "server/host/scheduler/live_room.hpp"

namespace tickflock::admin {

/// The tree of the game's systems and that of replication, each with its seconds since the room opened.
Json features_json(detail::AnyWorld& world);
/// Running totals of time and bytes. Asking for them is what keeps the room profiled. Throws BadRequest.
Json costs_json(host::LiveRoom& live, const HttpRequest& request);

}  // namespace tickflock::admin
