#pragma once

#include <array>
#include <string>

#include "server/host/inspector/requests.hpp"
#include "server/host/scheduler/rooms.hpp"

// The JSON under /api/rooms that the inspector's page reads. docs/inspector.md lists the routes.
namespace tickflock::admin {

/// In the order of host::Access.
inline constexpr std::array<std::string_view, 3> access_names{"named", "public", "private"};

/// Those of a recording too, which need not be open. `recording` may be null.
HttpResponse list_rooms(const host::Rooms& rooms, const host::RecordingIndex* recording);

/// On the room's thread, between ticks. `rest` is the path after /api/rooms/NAME.
HttpResponse inspect_room(host::LiveRoom& room, const HttpRequest& request, const std::string& rest, bool allows_edits);

}  // namespace tickflock::admin
