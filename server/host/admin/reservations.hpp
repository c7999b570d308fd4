#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <tickflock/basics.hpp>
#include <utility>

namespace tickflock::admin {

/// Places that Agones has promised to players who have not come yet.
///
/// An allocation reserves places by raising the `players` counter, and tells the server nothing else. So whatever the
/// counter has gained since the server last set it is taken as reserved. Nobody can tell which player a place was for,
/// so each who joins uses up the oldest.
class Reservations {
 public:
  explicit Reservations(Duration life) : life_(life) {}

  /// Others have changed the counter by `gained` since the last call. `sessions_begun` counts all who have ever come.
  void update(std::int64_t gained, std::uint64_t sessions_begun, Time now) {
    const auto joined = static_cast<std::int64_t>(sessions_begun - std::exchange(sessions_begun_, sessions_begun));
    if (gained > 0) oldest_first_.push_back({gained, now + life_});
    give_up(joined + std::max<std::int64_t>(0, -gained));
    while (!oldest_first_.empty() && oldest_first_.front().expiry <= now) oldest_first_.pop_front();
  }

  [[nodiscard]] std::int64_t places() const {
    std::int64_t total = 0;
    for (const Batch& batch : oldest_first_) total += batch.places;
    return total;
  }

 private:
  struct Batch {
    std::int64_t places;
    Time expiry;
  };

  void give_up(std::int64_t places) {
    while (places > 0 && !oldest_first_.empty()) {
      const std::int64_t taken = std::min(places, oldest_first_.front().places);
      places -= taken;
      oldest_first_.front().places -= taken;
      if (oldest_first_.front().places == 0) oldest_first_.pop_front();
    }
  }

  Duration life_;
  std::uint64_t sessions_begun_ = 0;
  std::deque<Batch> oldest_first_;
};

}  // namespace tickflock::admin
