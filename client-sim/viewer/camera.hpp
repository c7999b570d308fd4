#pragma once

#include <imgui.h>

#include <algorithm>
#include <tickflock/basics.hpp>

namespace movers {

/// Between the world, whose y points up, and the window's pixels.
struct Camera {
  float x = 0, y = 0;
  /// Pixels for each unit.
  float scale = 1;
  ImVec2 window;

  [[nodiscard]] ImVec2 to_screen(float world_x, float world_y) const {
    return {(window.x / 2) + ((world_x - x) * scale), (window.y / 2) - ((world_y - y) * scale)};
  }
  [[nodiscard]] ImVec2 to_world(ImVec2 pixel) const {
    return {x + ((pixel.x - (window.x / 2)) / scale), y - ((pixel.y - (window.y / 2)) / scale)};
  }
  [[nodiscard]] float scale_to_fit(float side) const { return 0.9F * std::min(window.x, window.y) / side; }

  /// Keeps the point under `pixel` where it is.
  void zoom(ImVec2 pixel, float new_scale) {
    const ImVec2 before = to_world(pixel);
    scale = new_scale;
    const ImVec2 after = to_world(pixel);
    x += before.x - after.x;
    y += before.y - after.y;
  }

  /// With a margin, so that what is about to come into the window is there already.
  [[nodiscard]] tickflock::Rect view() const {
    return tickflock::Rect::around(x, y, (window.x / scale) + 4, (window.y / scale) + 4);
  }
};

}  // namespace movers
