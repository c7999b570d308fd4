#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "server/host/inspector/player_view.hpp"

namespace tickflock::admin {

/// Part of the ground.
struct Area {
  double min_x = std::numeric_limits<double>::infinity(), min_y = min_x;
  double max_x = -min_x, max_y = -min_x;

  [[nodiscard]] bool contains(double x, double y) const { return x >= min_x && x <= max_x && y >= min_y && y <= max_y; }
  [[nodiscard]] bool empty() const { return min_x > max_x || min_y > max_y; }
};

/// Where a world's entities are at one tick, as plain data. Its size has a limit, however many those are.
struct Survey {
  static constexpr std::size_t max_points = 4000;
  static constexpr std::size_t max_kinds = 48;
  /// About this many squares lie along the longer side of the area, or down to half as many.
  static constexpr double max_squares_across = 96;

  /// The entities that have the same components. The last may stand for all kinds that there is no room for.
  struct Kind {
    std::vector<const Type*> components;
    bool is_all_others = false;
    std::size_t in_area = 0, without_position = 0;
    /// The first of those without a position.
    ecs::EntityId example = {};
  };
  struct Point {
    ecs::EntityId id;
    double x, y;
    std::size_t kind;
    std::optional<double> degrees;
    PlayerId owner;
    bool is_sent;
  };
  /// How many entities are in each square, row by row.
  struct Density {
    double min_x = 0, min_y = 0, side = 1;
    std::size_t columns = 0;
    std::vector<std::uint32_t> counts, sent_counts;
  };

  /// The two fields that place the entities, such as "Position.x". With none, they are laid out by their slots.
  std::vector<std::string> position;
  /// Of all that are placed.
  Area bounds;
  std::size_t in_area = 0;
  /// In the whole world.
  std::size_t sent = 0;
  std::vector<Kind> kinds;
  /// Those in the area, unless they are too many.
  std::vector<Point> points;
  Density density;
};

/// `player` may be null.
Survey take_survey(host::Room& room, const Area& area, const PlayerView* player);

}  // namespace tickflock::admin
