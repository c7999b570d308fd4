#pragma once

#include <cstdint>

#include "server/replication/change_log.hpp"
#include "server/replication/grid.hpp"
#include "server/replication/pool.hpp"
#include "server/replication/scales.hpp"

namespace tickflock::replication {

/// Keeps each entity that anyone may see in one seat of a chunk with its cell and gate, and every chunk that entities
/// share small enough for a packet.
class Seating {
 public:
  /// New chunks begin at `first_version`.
  Seating(const Schema& schema, ChangeLog& log, Grid& grid, std::uint32_t first_version)
      : schema_(schema),
        log_(log),
        rows_(log.rows),
        grid_(grid),
        scales_(schema, log.rows),
        first_version_(first_version) {}

  /// Gives the entity in this ECS slot the seat that it now needs: the same one, another, or none. Returns
  /// whether it is where it was. `keeps_cell` is for one whose position has had no part in unsettling it.
  bool settle(std::uint32_t slot, bool keeps_cell);
  /// Takes an empty chunk away from its cell and its subscribers.
  void retire(Chunk& chunk);

 private:
  using Gate = detail::Gate;

  Cell& cell_for(const Row& row, const Gate& gate, bool keeps_cell);
  void make_symbols(const Row& row);
  void stay(const Row& row, bool is_placed_again);
  void vacate(Row& row);
  void place(Row& row, Chunk& chunk);
  Chunk& chunk_with_room(Cell& cell, const Gate& gate, std::uint32_t bits);
  Chunk& make_chunk(Cell& cell, const Gate& gate, bool is_lone);
  void move_lone_chunk(Chunk& chunk, Cell& cell, const Gate& gate);

  const Schema& schema_;
  ChangeLog& log_;
  Rows& rows_;
  Grid& grid_;
  Scales scales_;
  std::uint32_t first_version_;
  Pool<Chunk> chunks_;
  std::uint64_t chunks_made_ = 0;
};

}  // namespace tickflock::replication
