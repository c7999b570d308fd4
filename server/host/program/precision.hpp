#pragma once

#include <string>
#include <tickflock/room_settings.hpp>
#include <tickflock/schema.hpp>

namespace tickflock::host {

/// Says so if the world is too large for the game's positions, and names the size that would do. Empty if it is not.
std::string precision_warning(const Schema& schema, const RoomSettings& settings);

}  // namespace tickflock::host
