#pragma once

#include <cstdint>
#include <tickflock/ecs/detail/bitset.hpp>
#include <vector>

#include "server/replication/grid.hpp"
#include "server/replication/rows.hpp"

namespace tickflock::replication {

/// Looks ahead along the lines of seated entities, since nothing is reported of an entity while it keeps to them.
///
/// It knows when each will cross into another cell, and keeps each chunk's pace.
class Courses {
 public:
  Courses(const Schema& schema, const Rows& rows, const Grid& grid) : schema_(schema), rows_(rows), grid_(grid) {}

  /// The entity in this slot has new lines, or has been settled.
  void update(std::uint32_t slot);

  /// Calls `visit(slot)` for those that should change cells in this tick.
  template <class Visit>
  void for_each_crossing(Visit visit) const {
    const auto now = static_cast<std::uint16_t>(rows_.lines->now());
    leaving_.for_each([&](std::uint32_t slot) {
      if (crossing_ticks_[slot] == now) visit(slot);
    });
  }

 private:
  /// What an entity adds to a chunk's pace.
  struct Share {
    Chunk* chunk = nullptr;
    std::int32_t pace = 0;
  };

  [[nodiscard]] std::int32_t pace_of(const Row& row) const;
  /// Nothing if it stays in its cell.
  [[nodiscard]] std::optional<Tick> crossing_of(const Row& row) const;
  [[nodiscard]] std::optional<Tick> ticks_in_bounds(const Row& row) const;
  [[nodiscard]] Place place_at(const Row& row, Tick tick) const;

  const Schema& schema_;
  const Rows& rows_;
  const Grid& grid_;
  // By slot.
  std::vector<Share> shares_;
  ecs::detail::Bitset leaving_;
  /// Their low bits.
  std::vector<std::uint16_t> crossing_ticks_;
};

}  // namespace tickflock::replication
