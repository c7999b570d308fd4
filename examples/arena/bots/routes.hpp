#pragma once

#include <limits>
#include <vector>

#include "../geometry.hpp"

namespace arena {

/// Finds ways around walls. The shortest way bends only at their corners, so those are all that it considers.
class Routes {
 public:
  explicit Routes(std::vector<Wall> own_walls) : walls(std::move(own_walls)) {
    constexpr float gap = 2 * radius;
    for (const auto [left, top, right, bottom] : walls) {
      for (const float x : {left - gap, right + gap})
        corners_.insert(corners_.end(), {{x, top - gap}, {x, bottom + gap}});
    }
    for (const Vec from : corners_) {
      for (const Vec to : corners_) distances_.push_back(straight(from, to));
    }
    // Floyd and Warshall's method.
    const std::size_t count = corners_.size();
    for (std::size_t via = 0; via < count; ++via) {
      for (std::size_t pair = 0; pair < distances_.size(); ++pair)
        distances_[pair] = std::min(distances_[pair], between(pair / count, via) + between(via, pair % count));
    }
  }

  /// The direction to run in.
  [[nodiscard]] Vec towards(Vec from, Vec goal) const {
    const Vec next = straight(from, goal) < no_way ? goal : first_corner(from, goal);
    return direction_of(degrees_of(next - from));
  }

  const std::vector<Wall> walls;

 private:
  static constexpr float no_way = std::numeric_limits<float>::infinity();

  [[nodiscard]] float between(std::size_t from, std::size_t to) const {
    return distances_[(from * corners_.size()) + to];
  }
  [[nodiscard]] float straight(Vec from, Vec to) const {
    return in_sight(walls, from, to, radius) ? length(to - from) : no_way;
  }

  [[nodiscard]] Vec first_corner(Vec from, Vec goal) const {
    std::vector<float> last_legs;
    last_legs.reserve(corners_.size());
    for (const Vec corner : corners_) last_legs.push_back(straight(corner, goal));
    Vec best = goal;
    float shortest = no_way;
    for (std::size_t first = 0; first < corners_.size(); ++first) {
      const float first_leg = straight(from, corners_[first]);
      if (first_leg < radius) continue;  // it is there already
      for (std::size_t last = 0; last < corners_.size(); ++last) {
        const float whole = first_leg + between(first, last) + last_legs[last];
        if (whole < shortest) best = corners_[first];
        shortest = std::min(shortest, whole);
      }
    }
    return best;
  }

  std::vector<Vec> corners_;
  /// Of the shortest way between each two corners.
  std::vector<float> distances_;
};

}  // namespace arena
