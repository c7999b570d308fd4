#include "server/host/room/crew.hpp"

#include <algorithm>
#include <atomic>

namespace tickflock::host {

// The ranges get shorter towards the end, so that all members finish together.
void Crew::share_out(std::size_t count, std::size_t shortest,
                     const std::function<void(unsigned, std::size_t, std::size_t)>& work) {
  std::atomic<std::size_t> taken = 0;
  const auto take_ranges = [&](unsigned member) {
    for (std::size_t first = taken; first < count;) {
      const std::size_t last = std::min(count, first + std::max(shortest, (count - first) / size() / 2));
      if (!taken.compare_exchange_weak(first, last)) continue;
      work(member, first, last);
      first = taken;
    }
  };
  run(std::ref(take_ranges));
}

}  // namespace tickflock::host
