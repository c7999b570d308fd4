#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <tickflock/detail/change_sink.hpp>
#include <vector>

#include "server/replication/rows.hpp"

namespace tickflock::replication {

/// Notes what the game changes during a tick: in the rows, and in the history of each entity's chunk.
///
/// It moves no entity. One that may need another seat is only listed as unsettled, for the end of the tick.
class ChangeLog final : public detail::ChangeSink {
 public:
  ChangeLog(const Schema& schema, std::uint32_t history_depth, std::function<void()> end_tick);

  void set(ecs::EntityId id, const Type& type, const Word* words) override;
  void unset(ecs::EntityId id, const Type& type) override;
  void set_owner(ecs::EntityId id, PlayerId owner) override;
  void set_restriction(ecs::EntityId id, Audience audience) override;
  Word acquire(const Field& field, std::string_view text) override;
  void jump(ecs::EntityId id) override;
  void settle() override { end_tick_(); }

  /// Gives the chunk a new version, unless it has had one in this tick.
  void open_version(Chunk& chunk);

  /// The last field whose text had to be cut to its max_bytes, or null.
  [[nodiscard]] const Field* clipped_field() const { return clipped_field_; }

  Rows rows;
  // Of this tick. Whoever ends the tick empties them.
  std::vector<std::uint32_t> unsettled_slots;
  std::vector<Chunk*> changed_chunks;

 private:
  Row& row_of(ecs::EntityId id);
  void unsettle(Row& row);
  void record_change(Row& row, const Type& type, Word* stored, const Word* words);
  void release_texts(const Type& type, const Word* words);

  std::uint32_t history_depth_;
  std::function<void()> end_tick_;
  /// A bit for each component that has a text.
  std::uint64_t text_components_ = 0;
  const Field* clipped_field_ = nullptr;
};

}  // namespace tickflock::replication
