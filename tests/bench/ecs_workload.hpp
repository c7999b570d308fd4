#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <tickflock/random.hpp>

// The work that every contestant in the ECS benchmark does, each through its own API.
namespace bench {

struct Position {
  float x, y;
};
struct Direction {
  float x, y;
};
struct Target {
  float x, y;
};
struct Sprite {
  std::uint32_t image;
};

inline Position start_of(std::size_t entity) {
  return {static_cast<float>(entity % 1000), static_cast<float>(entity % 997)};
}
/// So far away that nothing arrives.
inline Target target_of(std::size_t entity) { return {1e6F + static_cast<float>(entity % 101), -2e6F}; }
/// Movers are spread at random among the entities.
inline bool moves(std::size_t entity, unsigned percent) { return tickflock::detail::mix(entity + 1) % 100 < percent; }

struct Step {
  Position position;
  Direction direction;
};

inline Step step_towards(Position from, Target target) {
  const float dx = target.x - from.x;
  const float dy = target.y - from.y;
  const float inverse = 1 / std::sqrt((dx * dx) + (dy * dy));
  const Direction direction{dx * inverse, dy * inverse};
  return {{from.x + (direction.x * (4.0F / 30)), from.y + (direction.y * (4.0F / 30))}, direction};
}

/// Checksums are sums of these, so they do not depend on the order of entities.
inline std::uint64_t digest(const auto& pair) { return std::bit_cast<std::uint64_t>(pair); }

/// One world. Each call is one iteration, and returns a checksum.
class Work {
 public:
  virtual ~Work() = default;
  virtual std::uint64_t run() = 0;
};

struct Contestant {
  const char* name;
  /// Steps the movers, replaces Position and Direction, then drains a collector on each, reading the new values.
  std::unique_ptr<Work> (*moving)(std::size_t entities, unsigned percent);
  /// Creates entities with 4 components under 3 groups and a collector, drains that, and destroys them.
  std::unique_ptr<Work> (*churning)(std::size_t entities);
  /// Reads Position and Direction.
  std::unique_ptr<Work> (*reading)(std::size_t entities);
};

template <class W, class... Args>
std::unique_ptr<Work> make(Args... args) {
  return std::make_unique<W>(args...);
}

Contestant arrays();
Contestant tickflock_ecs();
Contestant entt_ecs();

}  // namespace bench
