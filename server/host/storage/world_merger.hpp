#pragma once

#include <array>
#include <tickflock/schema.hpp>
#include <vector>

#include "server/host/storage/world_changes.hpp"

namespace tickflock::storage {

/// Brings a stored world up to date with the changes that followed it. It throws BadFile for any that do not fit it.
///
/// A column keeps its values packed in slot order, so changing it for each step would cost the world's size each time.
/// So only the sets of slots are kept current. The values are put together once, at the end.
class WorldMerger {
 public:
  /// The state is not sound again until finish().
  WorldMerger(sim::State& state, const Schema& schema);

  void apply(WorldChanges changes);
  void finish();

 private:
  /// One of the state's columns, and all that its values come from, oldest first.
  struct Column {
    detail::WorldImage::Column* image;
    std::vector<Rows> sources;
  };

  void apply_lives(const ecs::detail::Lives& lives);
  void apply_match(WorldChanges& changes);
  void put_together(const Type& type, Column& column);

  sim::State& state_;
  ecs::detail::Slots& slots_;
  const Schema& schema_;
  /// For each type: the present values, and the removed ones.
  std::vector<std::array<Column, 2>> columns_;
  std::optional<std::vector<WorldChanges::Collector>> collectors_;
  detail::Sight sight_;
  /// For each slot, its newest value of the field that is being put together.
  std::vector<const std::uint8_t*> newest_;
};

}  // namespace tickflock::storage
