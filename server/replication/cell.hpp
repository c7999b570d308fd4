#pragma once

#include <limits>
#include <map>
#include <tickflock/detail/quantise.hpp>
#include <tickflock/detail/visibility.hpp>
#include <vector>

namespace tickflock::replication {

using detail::Word;

class Interest;
struct Chunk;

/// The quantised positions that may stay in a cell.
struct Bounds {
  Word min_x = std::numeric_limits<Word>::min(), min_y = min_x;
  Word max_x = std::numeric_limits<Word>::max(), max_y = max_x;

  [[nodiscard]] bool contains(Word x, Word y) const { return x >= min_x && x <= max_x && y >= min_y && y <= max_y; }
};

/// A cell's column and row, counted from 0. The default is no place in the world.
struct Place {
  int x = -1, y = -1;

  [[nodiscard]] bool in_world() const { return x >= 0; }
  friend bool operator==(const Place&, const Place&) = default;
};

/// Columns and rows from first to last. The default is empty.
struct CellRange {
  int first_x = 0, first_y = 0, last_x = -1, last_y = -1;

  [[nodiscard]] bool contains(Place place) const {
    return place.x >= first_x && place.x <= last_x && place.y >= first_y && place.y <= last_y;
  }
  [[nodiscard]] bool contains(const CellRange& other) const {
    return contains(Place{other.first_x, other.first_y}) && contains(Place{other.last_x, other.last_y});
  }
  /// What the two have in common, which may be empty.
  [[nodiscard]] CellRange within(const CellRange& other) const {
    return {std::max(first_x, other.first_x), std::max(first_y, other.first_y), std::min(last_x, other.last_x),
            std::min(last_y, other.last_y)};
  }
  [[nodiscard]] bool empty() const { return first_x > last_x || first_y > last_y; }
  [[nodiscard]] int longest_side() const { return std::max(last_x - first_x, last_y - first_y) + 1; }
  friend bool operator==(const CellRange&, const CellRange&) = default;
};

/// The chunks of a cell that have the same gate.
struct Shelf {
  /// Those that may have room.
  std::vector<Chunk*> open;
  std::size_t chunk_count = 0;
};

/// Entities that are in view together: a square of the world, those with no position, or those that are for one player.
struct Cell {
  /// Oldest first, with a null for some that have gone. Keeping that order keeps a hidden chunk from changing the
  /// order in which a client is sent the others.
  std::vector<Chunk*> chunks;
  std::size_t gaps = 0;
  /// For the entities that everyone may see, and for the others.
  Shelf shelf;
  std::map<detail::Gate, Shelf> gated_shelves;
  Bounds bounds;
  Place place;
  /// The one player whom it is for, if any.
  PlayerId owner = 0;
};

}  // namespace tickflock::replication
