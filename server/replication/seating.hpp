#pragma once

#include <cstdint>

#include "server/replication/change_log.hpp"
#include "server/replication/grid.hpp"
#include "server/replication/pool.hpp"

namespace tickflock::replication {

/// Keeps each entity that anyone may see in one seat of a chunk of its cell, and every chunk small enough for a packet.
class Seating {
 public:
  /// New chunks begin at `first_version`.
  Seating(const Schema& schema, ChangeLog& log, Grid& grid, std::uint32_t first_version)
      : schema_(schema), log_(log), rows_(log.rows), grid_(grid), first_version_(first_version) {}

  /// Gives the entity in this ECS slot the seat that it now needs: the same one, another, or none.
  void settle(std::uint32_t slot);
  /// Takes an empty chunk away from its cell and its subscribers.
  void retire(Chunk& chunk);

 private:
  Cell* cell_for(const Row& row, const Word* words);
  std::uint16_t measure(const Row& row, const Word* words, bool is_public);
  void vacate(Row& row);
  void place(Row& row, Chunk& chunk);
  Chunk& chunk_with_room(Cell& cell, std::uint32_t bits);

  const Schema& schema_;
  ChangeLog& log_;
  Rows& rows_;
  Grid& grid_;
  std::uint32_t first_version_;
  Pool<Chunk> chunks_;
};

}  // namespace tickflock::replication
