#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "server/replication/cell.hpp"
#include "server/replication/pool.hpp"

namespace tickflock::replication {

/// Finds the cells in a view, and the views over a cell, at a cost that does not depend on the empty cells.
///
/// A node stands for a square of cells, and its four children for the quarters of that square. A node exists only while
/// something is in it or below it. Cells hang at the leaves. A view is listed at the level whose squares are just large
/// enough for it, where it overlaps at most four nodes. So every view over a cell is listed on the way down to that
/// cell.
class Quadtree {
  struct Node;

 public:
  /// Where one view is listed. It must not move while it is.
  class Listing {
    friend Quadtree;
    struct Entry {
      Node* node = nullptr;
      std::size_t place_in_node = 0;
    };
    std::array<Entry, 4> entries_;
  };

  /// For a world of `side` by `side` cells.
  explicit Quadtree(int side);
  Quadtree(const Quadtree&) = delete;
  Quadtree& operator=(const Quadtree&) = delete;

  /// Null if there is none.
  [[nodiscard]] Cell* find(Place place) const;
  void insert(Cell& cell);
  void erase(const Cell& cell);

  void list(Interest& interest, const CellRange& view, Listing& listing);
  /// Does nothing if it is not listed.
  void unlist(Listing& listing);

  /// The chunks of the cells that are in `range` and not in `except`. Valid until the next call.
  [[nodiscard]] std::span<Chunk* const> chunks_in(const CellRange& range, const CellRange& except);

  /// Calls `visit(interest)` for each view that covers this place.
  template <class Visit>
  void for_each_interest(Place place, Visit&& visit) const {
    const Node* node = &root_;
    for (int level = height_; node != nullptr; --level) {
      for (const View& view : node->views) {
        if (view.cells.contains(place)) visit(*view.interest);
      }
      node = level == 0 ? nullptr : node->children[quarter_of(place, level)];
    }
  }

 private:
  struct View {
    CellRange cells;
    Interest* interest;
    Listing::Entry* entry;
  };

  /// A node of level n is 2^n cells wide, so the leaves are level 0.
  struct Node {
    std::array<Node*, 4> children{};
    Node* parent = nullptr;
    Cell* cell = nullptr;
    std::size_t cells_below = 0;
    std::vector<View> views;
  };

  struct Found {
    const Node* node;
    Place corner;
  };

  /// Which child of a node of this level leads to the place.
  static std::size_t quarter_of(Place place, int level) {
    return static_cast<std::size_t>(((place.x >> (level - 1)) & 1) + (2 * ((place.y >> (level - 1)) & 1)));
  }

  /// Makes it, and those above it, if they are not there.
  Node& node_at(Place place, int level);
  /// Frees the node, and those above it, while they hold nothing.
  void prune(Node* node);

  int height_;
  Node root_;
  Pool<Node> nodes_;
  // What chunks_in() works in.
  std::vector<Found> found_, found_below_;
  std::vector<Chunk*> chunks_;
};

}  // namespace tickflock::replication
