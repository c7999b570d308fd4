#pragma once

#include <cstdint>
#include <map>
#include <tickflock/schema.hpp>
#include <vector>

#include "server/replication/chunk.hpp"

namespace tickflock::replication {

/// Columns and rows from first to last. The default is empty.
struct CellRange {
  int first_x = 0, first_y = 0, last_x = -1, last_y = -1;

  [[nodiscard]] bool contains(int x, int y) const { return x >= first_x && x <= last_x && y >= first_y && y <= last_y; }
  friend bool operator==(const CellRange&, const CellRange&) = default;
};

/// Cuts the world into cells. Those on the border reach outwards without end.
///
/// Two margins stop flicker: an entity keeps its cell until it is 1/32 of a cell outside, and a view keeps a cell
/// until it is 1/4 of a cell away.
class Grid {
 public:
  static constexpr int max_cells_per_side = 128;

  Grid(const Schema& schema, double world_size, double cell_size);

  [[nodiscard]] Cell& at(int x, int y) { return squares_[static_cast<std::size_t>((y * side_) + x)]; }
  [[nodiscard]] Cell& containing(Word x, Word y);
  [[nodiscard]] Cell& nowhere() { return nowhere_; }
  [[nodiscard]] Cell& hidden(PlayerId owner);
  /// Frees a player's cell if nothing uses it any more.
  void tidy(const Cell& cell);

  /// The cells for a view, given those that it has now.
  [[nodiscard]] CellRange cover(const Rect& view, const CellRange& current) const;

 private:
  [[nodiscard]] int index_of(double coordinate) const;

  double cell_size_, origin_;
  int side_;
  double steps_x_ = 1, steps_y_ = 1;
  std::vector<Cell> squares_;
  Cell nowhere_;
  std::map<PlayerId, Cell> hidden_;
};

}  // namespace tickflock::replication
