#pragma once

#include "server/host/inspector/requests.hpp"
#include "server/host/scheduler/live_room.hpp"

namespace tickflock::admin {

/// Where a room that plays a recording has got to, who was in it then, and what went into that tick.
Json recording_json(const host::Deck& deck, const host::Room& room);

}  // namespace tickflock::admin
