#pragma once

#include <string>

#include "server/host/scheduler/rooms.hpp"

namespace tickflock::admin {

/// Prometheus text. Labels come from the program alone: rooms, which clients name, are summed.
std::string metrics_text(const host::Rooms& rooms, const host::Counters& counters);

}  // namespace tickflock::admin
