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
  ChangeLog(const Schema& schema, bool as_lines, std::uint32_t history_depth, std::function<void()> end_tick);

  void set(ecs::EntityId id, const Type& type, const Word* words) override;
  [[nodiscard]] bool holds(ecs::EntityId id, const Type& type, const Word* words) const override;
  void unset(ecs::EntityId id, const Type& type) override;
  void set_owner(ecs::EntityId id, PlayerId owner) override;
  void set_restriction(ecs::EntityId id, Audience audience) override;
  Word acquire(const Field& /*field*/, std::string_view bytes) override { return rows.texts.acquire(bytes); }
  void jump(ecs::EntityId id) override;
  void reconsider(ecs::EntityId id) override;
  void reconsider(ecs::EntityId id, const Type& type) override;
  void reconsider(PlayerId player) override { unsettled_players.push_back(player); }
  void follow(const detail::Lines& lines) override { rows.lines = &lines; }
  void bend(std::uint32_t slot, const Type& type, std::span<const detail::Bend> bends) override;
  void settle(const detail::Sight& sight) override;

  /// Gives the chunk a new version, unless it has had one in this tick.
  void open_version(Chunk& chunk);
  /// Lists the entity as unsettled, unless it is.
  void unsettle(Row& row);
  /// Does that for the entities whose secrets have changed. They must come after all the others.
  void unsettle_for_secrets();
  /// Those of these components, for an entity that loses them or leaves its chunk.
  void forget_patches(const Row& row, std::uint64_t components);

  /// How many ticks it has ended.
  [[nodiscard]] Tick round() const { return round_; }

  Rows rows;
  // Of this tick. Whoever ends the tick empties them.
  std::vector<std::uint32_t> unsettled_slots;
  std::vector<PlayerId> unsettled_players;
  std::vector<Chunk*> changed_chunks;
  /// The seated entities with a line that all viewers are sent, and whose velocity has changed.
  std::vector<std::uint32_t> turned_slots;

 private:
  Row& row_of(ecs::EntityId id);
  /// For a change to this component.
  void unsettle(Row& row, const Type& type);
  void add(Row& row, const Type& type, const Word* words);
  void record_patches(const Row& row, const Type& type, const Word* stored, const Word* words);
  /// Returns the entity's chunk.
  Chunk& mark_changed(const Row& row, const Type& type);
  void record_change(Row& row, const Type& type, Word* stored, const Word* words);
  void release_texts(const Type& type, const Word* words);

  const Schema& schema_;
  std::uint32_t history_depth_;
  std::function<void()> end_tick_;
  /// A bit for each component that has a text or a compound, and for each that has a field which is sent as patches.
  std::uint64_t text_components_ = 0, patched_components_ = 0;
  Tick round_ = 0;
  /// The entities whose secrets have changed in this tick.
  std::vector<std::uint32_t> secret_slots_;
};

}  // namespace tickflock::replication
