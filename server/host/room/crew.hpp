#pragma once

#include <cstddef>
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

  /// Has the members call `work(member, first, last)` for ranges that together are 0 to `count`. None but the last is
  /// shorter than `shortest`.
  void share_out(std::size_t count, std::size_t shortest,
                 const std::function<void(unsigned, std::size_t, std::size_t)>& work);
};

}  // namespace tickflock::host
