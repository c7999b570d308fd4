#pragma once

#include <functional>

namespace tickflock::host {

/// Lends a room threads for a part of its tick.
class Crew {
 public:
  virtual ~Crew() = default;

  /// The most that work for one room at once, with the room's own.
  [[nodiscard]] virtual unsigned size() const = 0;
  /// Calls `work(0)` on this thread. Meanwhile each thread that is free, up to size(), calls it with a number of its
  /// own. None may be, so any one call must be ready to do all of the work. Returns when all calls have, and passes on
  /// an exception from any.
  virtual void run(const std::function<void(unsigned member)>& work) = 0;
};

}  // namespace tickflock::host
