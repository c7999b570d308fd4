#include "server/admin/health.hpp"

#include <algorithm>

namespace tickflock::admin {
namespace {

using namespace std::chrono_literals;
using host::RoomStatus;

constexpr Duration max_time_between_ticks = 2s;
constexpr Duration max_opening_time = 60s;
constexpr const char* ticks_stopped = "a room's ticks have stopped";

bool is_silent(const RoomStatus& room, Time now) {
  return room.last_tick && now - *room.last_tick > max_time_between_ticks;
}

bool is_stuck(const RoomStatus& room, Time now) {
  const bool hangs =
      room.busy_since && now - *room.busy_since > (room.open ? max_time_between_ticks : max_opening_time);
  // Only `main` opens again after a failure, so only it can be waiting for that with an old tick behind it.
  const bool keeps_failing = !room.open && is_silent(room, now);
  return hangs || keeps_failing;
}

}  // namespace

std::string Health::why_not_live(Time now) const {
  const auto stuck = [&](const RoomStatus& room) { return is_stuck(room, now); };
  return std::ranges::any_of(rooms_.statuses(), stuck) ? ticks_stopped : "";
}

std::string Health::why_not_ready(Time now) const {
  const std::vector<RoomStatus> rooms = rooms_.statuses();
  const auto has_stopped = [&](const RoomStatus& room) {
    return is_stuck(room, now) || (is_silent(room, now) && (!room.paused || room.name == host::main_room));
  };
  if (rooms_.draining()) return "stopping";
  if (std::ranges::any_of(rooms, has_stopped)) return ticks_stopped;
  if (counters_.disk_stall_seconds > 0) return "the disk does not answer";
  if (counters_.storage_errors > 0) return "saving fails";
  if (std::ranges::any_of(rooms, &RoomStatus::overloaded)) return "overloaded";
  return counters_.sessions >= max_clients_ ? "full" : "";
}

}  // namespace tickflock::admin
