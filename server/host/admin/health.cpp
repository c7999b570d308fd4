#include "server/host/admin/health.hpp"

#include <algorithm>

namespace tickflock::admin {
namespace {

using namespace std::chrono_literals;
using host::RoomStatus;

constexpr Duration max_time_between_ticks = 2s;
/// To open a room, or to tear one down.
constexpr Duration max_background_time = 60s;
constexpr const char* ticks_stopped = "a room's ticks have stopped";

bool is_older(std::optional<Time> moment, Duration age, Time now) { return moment && now - *moment > age; }

}  // namespace

bool is_stuck(const RoomStatus& room, Time now, bool disk_hangs) {
  if (room.open) return is_older(room.busy_since, max_time_between_ticks, now);
  // It may be waiting to read its save. A restart would not mend the disk, and would lose the other rooms' play.
  if (disk_hangs) return false;
  // Only `main` opens again after a failure, so only it can be waiting for that with an old tick behind it.
  return is_older(room.busy_since, max_background_time, now) || is_older(room.last_tick, max_background_time, now);
}

std::string Health::why_not_live(Time now) const {
  if (is_older(rooms_.tearing_down_since(), max_background_time, now)) return "a room's teardown does not end";
  const auto stuck = [&](const RoomStatus& room) { return is_stuck(room, now, counters_.disk_stall_seconds > 0); };
  return std::ranges::any_of(rooms_.statuses(), stuck) ? ticks_stopped : "";
}

std::string Health::why_not_ready(Time now, std::size_t expected) const {
  const std::vector<RoomStatus> rooms = rooms_.statuses();
  const auto has_stopped = [&](const RoomStatus& room) {
    return is_older(room.last_tick, max_time_between_ticks, now) && (!room.paused || room.name == host::main_room);
  };
  if (rooms_.draining()) return "stopping";
  if (std::string why = why_not_live(now); !why.empty()) return why;
  if (std::ranges::any_of(rooms, has_stopped)) return ticks_stopped;
  if (counters_.disk_stall_seconds > 0) return "the disk does not answer";
  if (counters_.storage_errors > 0) return "saving fails";
  if (counters_.saves_behind > 0) return "the disk is too slow";
  if (std::ranges::any_of(rooms, &RoomStatus::overloaded)) return "overloaded";
  return counters_.sessions + expected >= max_clients_ ? "full" : "";
}

}  // namespace tickflock::admin
