#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>

namespace tickflock {

using Bytes = std::span<const std::uint8_t>;
using Clock = std::chrono::steady_clock;
/// Sessions are handed the time and never read a clock, so a test can make it up.
using Time = Clock::time_point;
using Duration = Clock::duration;
using Tick = std::uint64_t;

/// Counts from 1 in each room. 0 is nobody.
using PlayerId = std::uint32_t;

/// Names with their values as text, such as a room's options as a client asks for them.
using TextMap = std::map<std::string, std::string>;

/// A part of the world, edges included.
struct Rect {
  float min_x = 0, min_y = 0, max_x = 0, max_y = 0;

  [[nodiscard]] static constexpr Rect everything() {
    constexpr float most = std::numeric_limits<float>::max();
    return {-most, -most, most, most};
  }
  [[nodiscard]] static constexpr Rect around(float x, float y, float width, float height) {
    return {x - (width / 2), y - (height / 2), x + (width / 2), y + (height / 2)};
  }
  [[nodiscard]] constexpr bool contains(double x, double y) const {
    return x >= min_x && x <= max_x && y >= min_y && y <= max_y;
  }
  /// What a server with this --max-view grants: no side longer than that, about the same centre. 0 is no limit.
  [[nodiscard]] constexpr Rect capped(float max_side) const {
    if (max_side <= 0) return *this;
    const Rect cap = around((min_x / 2) + (max_x / 2), (min_y / 2) + (max_y / 2), max_side, max_side);
    return {std::max(min_x, cap.min_x), std::max(min_y, cap.min_y), std::min(max_x, cap.max_x),
            std::min(max_y, cap.max_y)};
  }
  /// Finite, with no min above its max.
  [[nodiscard]] bool valid() const {
    return std::isfinite(min_x) && std::isfinite(min_y) && std::isfinite(max_x) && std::isfinite(max_y) &&
           min_x <= max_x && min_y <= max_y;
  }
  friend bool operator==(const Rect&, const Rect&) = default;
};

[[nodiscard]] constexpr double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }
[[nodiscard]] constexpr double to_milliseconds(Duration duration) { return to_seconds(duration) * 1000; }
[[nodiscard]] constexpr Duration from_seconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace tickflock
