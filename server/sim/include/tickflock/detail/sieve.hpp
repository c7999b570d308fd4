#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <tickflock/ecs/detail/core.hpp>
#include <vector>

namespace tickflock::detail {

/// Calls `work(first, last)` for ranges that together are 0 to `count`, perhaps on several threads at once.
using ShareOut =
    std::function<void(std::size_t count, const std::function<void(std::size_t first, std::size_t last)>& work)>;

/// Takes the entities that need nothing done out of a batch, by a quick test that several threads can share.
///
/// It must make no difference whether an entity is taken out or not. So when most stay in, the sieve can rest a while.
class Sieve {
 public:
  using Words = std::span<const ecs::detail::SlotBits>;
  /// Is given some slots, and returns those of them to take out.
  using Test = std::function<std::uint64_t(ecs::detail::SlotBits)>;

  /// Returns those that stay, valid until the next call. `share_out` may be empty.
  Words sift(Words batch, const Test& test, const ShareOut& share_out);
  /// Those that the last call took out.
  [[nodiscard]] Words taken_out() const { return taken_out_; }

 private:
  std::vector<ecs::detail::SlotBits> taken_out_, staying_;
  unsigned calls_to_skip_ = 0;
};

}  // namespace tickflock::detail
