#pragma once

#include <map>
#include <tickflock/schema.hpp>

#include "server/replication/quadtree.hpp"

namespace tickflock::replication {

/// Cuts the world into cells, and knows who sees each. Those on the border reach outwards without end. A cell exists
/// only while it has entities, so neither the world's size nor the cells' costs anything.
///
/// Two margins stop flicker: an entity keeps its cell until it is 1/32 of a cell outside, and a view keeps a cell
/// until it is 1/4 of a cell away.
class Grid {
 public:
  Grid(const Schema& schema, bool as_lines, double world_size, double cell_size);

  [[nodiscard]] Place place_of(Word x, Word y) const;

  // Each makes the cell if there is none.
  [[nodiscard]] Cell& containing(Word x, Word y);
  [[nodiscard]] Cell& nowhere() { return nowhere_; }
  [[nodiscard]] Cell& hidden(PlayerId owner);
  /// Frees a cell if it has no chunks.
  void tidy(Cell& cell);

  /// The cells for a view, given those that it has now.
  [[nodiscard]] CellRange cover(const Rect& view, const CellRange& current) const;
  /// A coordinate in cells, where the middle of column or row 0 is 0.
  [[nodiscard]] double in_cells(double coordinate) const { return ((coordinate - origin_) / cell_size_) - 0.5; }
  [[nodiscard]] Quadtree& squares() { return squares_; }

  /// A player has at most one interest. It sees nowhere(), its own hidden cell, and the squares where it is listed.
  void add_interest(PlayerId player, Interest& interest) { interests_[player] = &interest; }
  void remove_interest(PlayerId player) { interests_.erase(player); }

  /// Null if the player has none.
  [[nodiscard]] Interest* interest_of(PlayerId player) const {
    const auto found = interests_.find(player);
    return found != interests_.end() ? found->second : nullptr;
  }

  /// Those who have the cell in view, whether or not its chunks' gates admit them.
  template <class Visit>
  void for_each_interest(const Cell& cell, Visit&& visit) const {
    if (cell.place.in_world()) {
      squares_.for_each_interest(cell.place, visit);
    } else if (cell.owner == 0) {
      for (const auto& [player, interest] : interests_) visit(*interest);
    } else if (Interest* owner = interest_of(cell.owner)) {
      visit(*owner);
    }
  }

 private:
  [[nodiscard]] int index_of(double coordinate) const;
  [[nodiscard]] Bounds bounds_of(Place place) const;

  double cell_size_, origin_;
  int side_;
  double steps_x_ = 1, steps_y_ = 1;
  /// An entity's cell goes by its lines, and it may really be this far from those.
  double line_error_ = 0;
  Quadtree squares_;
  Pool<Cell> square_cells_;
  Cell nowhere_;
  std::map<PlayerId, Cell> hidden_;
  std::map<PlayerId, Interest*> interests_;
};

}  // namespace tickflock::replication
