#pragma once

#include <algorithm>
#include <arena.hpp>
#include <cmath>
#include <optional>
#include <span>
#include <tickflock/maths.hpp>

// The server and its clients must get the same bits from these. So they use tickflock::maths, and no result depends on
// the order of the walls.
namespace arena {

/// Half the width of a fighter.
constexpr float radius = 0.625F;

struct Vec {
  float x = 0, y = 0;

  friend Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y}; }
  friend Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y}; }
  friend Vec operator*(Vec a, float scale) { return {a.x * scale, a.y * scale}; }
  friend bool operator==(Vec, Vec) = default;
};

/// Of any table that has an x and a y, and back.
template <class Table>
Vec vec(const Table& table) {
  return {table.x, table.y};
}
template <class Table>
Table as(Vec vector) {
  return {vector.x, vector.y};
}

inline float dot(Vec a, Vec b) { return (a.x * b.x) + (a.y * b.y); }
inline float length(Vec vector) { return std::sqrt(dot(vector, vector)); }
inline float degrees_of(Vec vector) { return tickflock::maths::atan2_degrees(vector.y, vector.x); }
inline Vec direction_of(float degrees) {
  return {tickflock::maths::cos_degrees(degrees), tickflock::maths::sin_degrees(degrees)};
}

inline Vec no_longer_than(float most, Vec vector) {
  const float now = length(vector);
  return now > most ? vector * (most / now) : vector;
}

/// How much of a straight step can be taken before it meets a wall, from 0 to 1. `margin` makes the walls thicker.
inline float free_share(std::span<const Wall> walls, Vec from, Vec step, float margin = 0) {
  float share = 1;
  for (const Wall& wall : walls) {
    // The step is inside the wall while it is both between its sides and between its ends.
    float enters = 0, leaves = share;
    const auto keep_between = [&](float low, float high, float start, float change) {
      if (change != 0) {
        enters = std::max(enters, ((change > 0 ? low : high) - start) / change);
        leaves = std::min(leaves, ((change > 0 ? high : low) - start) / change);
      } else if (start <= low || start >= high) {
        leaves = 0;
      }
    };
    keep_between(wall.left - margin, wall.right + margin, from.x, step.x);
    keep_between(wall.top - margin, wall.bottom + margin, from.y, step.y);
    if (enters < leaves) share = enters;
  }
  return share;
}

inline bool in_sight(std::span<const Wall> walls, Vec from, Vec to, float margin = 0) {
  return free_share(walls, from, to - from, margin) == 1;
}

/// How far along a ray a fighter stands, if the ray goes through it.
inline std::optional<float> distance_along(Vec from, Vec direction, Vec fighter) {
  const float along = dot(fighter - from, direction);
  const bool passes_through = along > 0 && length(fighter - (from + (direction * along))) <= radius;
  return passes_through ? std::optional(along) : std::nullopt;
}

}  // namespace arena
