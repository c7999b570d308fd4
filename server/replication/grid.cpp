#include "server/replication/grid.hpp"

#include <algorithm>
#include <cmath>

namespace tickflock::replication {
namespace {

constexpr double entity_margin = 1.0 / 32;
constexpr double view_margin = 1.0 / 4;
/// Keeps a column's number within an int. The flags allow 10^9.
constexpr double max_cells_per_side = 1U << 30U;

}  // namespace

Grid::Grid(const Schema& schema, bool as_lines, double world_size, double cell_size)
    : cell_size_(std::max(cell_size, world_size / max_cells_per_side)),
      origin_(-world_size / 2),
      side_(std::max(1, static_cast<int>(std::ceil(world_size / cell_size_)))),
      squares_(side_) {
  if (const Type* position = schema.position()) {
    steps_x_ = position->fields[position->ground[0]].steps;
    steps_y_ = position->fields[position->ground[1]].steps;
    for (const std::size_t at : position->ground) {
      const Field& field = position->fields[at];
      // One step more, for the rounding of the tick in which it crosses.
      if (as_lines && field.tolerance != 0) line_error_ = std::max(line_error_, (field.tolerance + 1) / field.steps);
    }
  }
}

int Grid::index_of(double coordinate) const {
  return static_cast<int>(std::clamp(std::floor((coordinate - origin_) / cell_size_), 0.0, side_ - 1.0));
}

Bounds Grid::bounds_of(Place place) const {
  const auto edge = [&](double cells) { return origin_ + (cells * cell_size_); };
  const auto [x, y] = place;
  Bounds bounds;
  if (x > 0) bounds.min_x = static_cast<Word>(std::ceil(edge(x - entity_margin) * steps_x_));
  if (y > 0) bounds.min_y = static_cast<Word>(std::ceil(edge(y - entity_margin) * steps_y_));
  if (x < side_ - 1) bounds.max_x = static_cast<Word>(std::floor(edge(x + 1 + entity_margin) * steps_x_));
  if (y < side_ - 1) bounds.max_y = static_cast<Word>(std::floor(edge(y + 1 + entity_margin) * steps_y_));
  return bounds;
}

Place Grid::place_of(Word x, Word y) const {
  return {index_of(static_cast<double>(x) / steps_x_), index_of(static_cast<double>(y) / steps_y_)};
}

Cell& Grid::containing(Word x, Word y) {
  const Place place = place_of(x, y);
  if (Cell* known = squares_.find(place)) return *known;
  Cell& cell = square_cells_.take();
  cell.place = place;
  cell.bounds = bounds_of(place);
  squares_.insert(cell);
  return cell;
}

Cell& Grid::hidden(PlayerId owner) {
  Cell& cell = hidden_[owner];
  cell.owner = owner;
  return cell;
}

void Grid::tidy(Cell& cell) {
  if (!cell.chunks.empty()) return;
  if (cell.place.in_world()) {
    squares_.erase(cell);
    square_cells_.give_back(cell);
  } else if (cell.owner != 0) {
    hidden_.erase(PlayerId{cell.owner});
  }
}

CellRange Grid::cover(const Rect& view, const CellRange& current) const {
  if (view.min_x > view.max_x) return {};
  const auto range = [&](double cells) {
    const double margin = (cells * cell_size_) + line_error_;
    return CellRange{index_of(view.min_x - margin), index_of(view.min_y - margin), index_of(view.max_x + margin),
                     index_of(view.max_y + margin)};
  };
  const CellRange needed = range(entity_margin * 1.001);  // a little more, against rounding
  if (current == CellRange()) return needed;
  const CellRange allowed = range(entity_margin + view_margin);
  return {std::clamp(current.first_x, allowed.first_x, needed.first_x),
          std::clamp(current.first_y, allowed.first_y, needed.first_y),
          std::clamp(current.last_x, needed.last_x, allowed.last_x),
          std::clamp(current.last_y, needed.last_y, allowed.last_y)};
}

}  // namespace tickflock::replication
