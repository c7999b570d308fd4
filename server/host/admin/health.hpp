#pragma once

#include <cstddef>
#include <string>

#include "server/host/scheduler/rooms.hpp"

namespace tickflock::admin {

/// Whether this room's trouble is one that a restart could mend.
[[nodiscard]] bool is_stuck(const host::RoomStatus& room, Time now, bool disk_hangs);

/// The two questions that are asked of a server. Each answer is the reason for a no, and empty for a yes.
class Health {
 public:
  Health(const host::Rooms& rooms, const host::Counters& counters, std::size_t max_clients)
      : rooms_(rooms), counters_(counters), max_clients_(max_clients) {}

  /// Should it be left running? Only a fault that a restart could mend says no.
  [[nodiscard]] std::string why_not_live(Time now) const;
  /// Should new players be sent here, beyond those who are `expected`?
  [[nodiscard]] std::string why_not_ready(Time now, std::size_t expected = 0) const;

 private:
  const host::Rooms& rooms_;
  const host::Counters& counters_;
  std::size_t max_clients_;
};

}  // namespace tickflock::admin
