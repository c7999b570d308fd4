#pragma once

#include <cstdint>
#include <string_view>
#include <tickflock/detail/change_sink.hpp>
#include <vector>

#include "server/replication/encoder.hpp"
#include "server/replication/grid.hpp"
#include "server/replication/pool.hpp"

namespace tickflock::replication {

/// Takes a tick's changes from the reactive systems, seats entities in chunks, and wakes the chunks' interests.
class Replicator final : public detail::ChangeSink {
 public:
  struct Settings {
    double world_size, cell_size;
    unsigned tick_rate;
    /// Where chunks' versions begin, for tests of wrapping.
    std::uint32_t first_version = 0;
  };

  Replicator(const Schema& schema, const Settings& settings);

  void set(ecs::EntityId id, const Type& type, const Word* words) override;
  void unset(ecs::EntityId id, const Type& type) override;
  void set_owner(ecs::EntityId id, PlayerId owner) override;
  void set_restriction(ecs::EntityId id, Audience audience) override;
  Word acquire(const Field& field, std::string_view text) override;
  void settle() override;

  [[nodiscard]] Grid& grid() { return grid_; }
  [[nodiscard]] Encoder& encoder() { return encoder_; }
  [[nodiscard]] const protocol::TextPool& texts() const { return rows_.texts; }
  /// How many times it has settled, which is once a tick.
  [[nodiscard]] Tick round() const { return round_; }
  /// The last field whose text had to be cut to its max_bytes, or null.
  [[nodiscard]] const Field* clipped_field() const { return clipped_field_; }

 private:
  /// About a second, which a client on any usable link acknowledges within.
  [[nodiscard]] std::uint32_t history_depth() const { return settings_.tick_rate <= 32 ? 32 : History::max_depth; }

  Row& row_of(ecs::EntityId id);
  void unsettle(Row& row);
  void open_version(Chunk& chunk);
  void record_change(Row& row, const Type& type, Word* stored, const Word* words);
  void release_texts(const Type& type, const Word* words);

  void settle(std::uint32_t slot);
  Cell* cell_for(const Row& row, const Word* words);
  std::uint16_t measure(const Row& row, const Word* words, bool is_public);
  void vacate(Row& row);
  void place(Row& row, Chunk& chunk);
  Chunk& chunk_with_room(Cell& cell, std::uint32_t bits);
  void retire(Chunk& chunk);
  void announce(Chunk& chunk);

  const Schema& schema_;
  Settings settings_;
  Rows rows_;
  Grid grid_;
  Encoder encoder_;
  Pool<Chunk> chunks_;
  std::vector<Chunk*> changed_chunks_;
  std::vector<std::uint32_t> unsettled_;
  std::uint64_t text_components_ = 0;
  Tick round_ = 0;
  const Field* clipped_field_ = nullptr;
};

}  // namespace tickflock::replication
