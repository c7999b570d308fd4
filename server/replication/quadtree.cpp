#include "server/replication/quadtree.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "server/replication/prefetch.hpp"

namespace tickflock::replication {
namespace {

constexpr std::size_t fetch_ahead = 8;

/// The lowest level whose nodes are at least this many cells wide.
int level_for(int side) { return static_cast<int>(std::bit_width(static_cast<unsigned>(side - 1))); }

}  // namespace

Quadtree::Quadtree(int side) : height_(level_for(side)) {}

Cell* Quadtree::find(Place place) const {
  const Node* node = &root_;
  for (int level = height_; level > 0 && node != nullptr; --level) node = node->children[quarter_of(place, level)];
  return node != nullptr ? node->cell : nullptr;
}

Quadtree::Node& Quadtree::node_at(Place place, int level) {
  Node* node = &root_;
  for (int above = height_; above > level; --above) {
    Node*& child = node->children[quarter_of(place, above)];
    if (child == nullptr) {
      child = &nodes_.take();
      child->parent = node;
    }
    node = child;
  }
  return *node;
}

void Quadtree::prune(Node* node) {
  const auto holds_nothing = [](const Node& each) {
    return each.cell == nullptr && each.views.empty() && each.children == std::array<Node*, 4>{};
  };
  for (; node != &root_ && holds_nothing(*node); node = node->parent) {
    *std::ranges::find(node->parent->children, node) = nullptr;
    nodes_.give_back(*node);
  }
}

void Quadtree::insert(Cell& cell) {
  Node& leaf = node_at(cell.place, 0);
  leaf.cell = &cell;
  for (Node* node = &leaf; node != nullptr; node = node->parent) ++node->cells_below;
}

void Quadtree::erase(const Cell& cell) {
  Node& leaf = node_at(cell.place, 0);
  leaf.cell = nullptr;
  for (Node* node = &leaf; node != nullptr; node = node->parent) --node->cells_below;
  prune(&leaf);
}

// A level at a time and not a branch at a time, so that the processor can wait for many nodes' memory at once.
std::span<Chunk* const> Quadtree::chunks_in(const CellRange& range, const CellRange& except) {
  const auto look_at = [&](const Node* node, Place corner, int side) {
    if (node == nullptr) return;
    const CellRange part = range.within({corner.x, corner.y, corner.x + (side - 1), corner.y + (side - 1)});
    if (!part.empty() && !except.contains(part)) found_below_.push_back({node, corner});
  };
  found_below_.clear();
  look_at(&root_, {0, 0}, 1 << height_);
  for (int side = (1 << height_) / 2; side > 0; side /= 2) {
    found_.swap(found_below_);
    found_below_.clear();
    for (std::size_t at = 0; at < found_.size(); ++at) {
      if (at + fetch_ahead < found_.size()) fetch(found_[at + fetch_ahead].node);
      const auto [node, corner] = found_[at];
      if (node->cells_below == 0) continue;
      look_at(node->children[0], corner, side);
      look_at(node->children[1], {corner.x + side, corner.y}, side);
      look_at(node->children[2], {corner.x, corner.y + side}, side);
      look_at(node->children[3], {corner.x + side, corner.y + side}, side);
    }
  }
  chunks_.clear();
  for (const Found& leaf : found_below_) {
    if (leaf.node->cell == nullptr) continue;
    for (Chunk* chunk : leaf.node->cell->chunks) {
      if (chunk != nullptr) chunks_.push_back(chunk);
    }
  }
  return chunks_;
}

void Quadtree::list(Interest& interest, const CellRange& view, Listing& listing) {
  const int level = level_for(view.longest_side());
  std::size_t used = 0;
  for (int y = view.first_y >> level; y <= view.last_y >> level; ++y) {
    for (int x = view.first_x >> level; x <= view.last_x >> level; ++x) {
      Node& node = node_at({x << level, y << level}, level);
      Listing::Entry& entry = listing.entries_.at(used++) = {&node, node.views.size()};
      node.views.push_back({view, &interest, &entry});
    }
  }
}

void Quadtree::unlist(Listing& listing) {
  for (Listing::Entry& entry : listing.entries_) {
    Node* node = std::exchange(entry.node, nullptr);
    if (node == nullptr) continue;
    node->views.back().entry->place_in_node = entry.place_in_node;
    node->views[entry.place_in_node] = node->views.back();
    node->views.pop_back();
    prune(node);
  }
}

}  // namespace tickflock::replication
