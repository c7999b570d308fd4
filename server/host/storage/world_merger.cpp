#include "server/host/storage/world_merger.hpp"

#include <cstring>
#include <tickflock/detail/table.hpp>

#include "server/host/storage/stored_slots.hpp"

namespace tickflock::storage {
namespace {

using ecs::detail::for_each_slot;
using ecs::detail::SlotSet;
using ecs::detail::SparseSlots;

void add_slots(SlotSet& set, const SparseSlots& slots) {
  if (!slots.empty() && set.size() <= slots.back().index) set.resize(slots.back().index + 1);
  for (const auto [index, bits] : slots) set[index] |= bits;
}

void remove_slots(SlotSet& set, const SparseSlots& slots) {
  for (const auto [index, bits] : slots) {
    if (index < set.size()) set[index] &= ~bits;
  }
}

void trim(SlotSet& set) {
  while (!set.empty() && set.back() == 0) set.pop_back();
}

}  // namespace

WorldMerger::WorldMerger(sim::State& state, const Schema& schema)
    : state_(state), slots_(state.world.slots), schema_(schema) {
  const auto take = [](detail::WorldImage::Column& image) {
    Column column{&image, std::vector<Rows>(1)};
    make_sparse(image.slots, column.sources[0].slots);
    column.sources[0].fields = std::exchange(image.fields, {});
    return column;
  };
  for (detail::WorldImage::Component& component : state.world.components)
    columns_.push_back({take(component.present), take(component.removed)});
  sight_.load(state.sight);
}

void WorldMerger::apply_lives(const ecs::detail::Lives& lives) {
  std::size_t next = 0;
  for_each_slot(lives.slots, [&](std::uint32_t slot) {
    // A context takes its lowest free slot, so it skips none.
    require(slot <= slots_.generations.size() && slot < ecs::max_entities, "its lists of entities have a gap");
    if (slot == slots_.generations.size()) {
      slots_.generations.emplace_back();
      slots_.creation_indices.emplace_back();
    }
    slots_.generations[slot] = lives.generations[next];
    slots_.creation_indices[slot] = lives.creation_indices[next++];
  });
  slots_.next_creation_index = lives.next_creation_index;
  require_all(lives.zombies, is_dead, slots_);
  remove_slots(slots_.zombies, lives.slots);
  add_slots(slots_.zombies, lives.zombies);
}

void WorldMerger::apply(WorldChanges changes) {
  state_.random = changes.entities.random;
  apply_lives(changes.entities.lives);
  for (std::size_t type = 0; type < columns_.size(); ++type) {
    EntityChanges::Component& component = changes.entities.components[type];
    require(component.empty() || state_.world.components[type].known, "it changes a component that it does not have");
    require_all(component.set.slots, is_alive, slots_);
    require_all(component.removed.slots, exists, slots_);
    const auto update = [&](Column& column, Rows& rows) {
      remove_slots(column.image->slots, changes.entities.lives.slots);
      add_slots(column.image->slots, rows.slots);
      if (!rows.slots.empty()) column.sources.push_back(std::move(rows));
    };
    auto& [present, removed] = columns_[type];
    remove_slots(present.image->slots, component.unset);
    update(present, component.set);
    update(removed, component.removed);
  }
  if (changes.collectors) collectors_ = std::move(changes.collectors);
  sight_.load(changes.sight_marks, changes.sight);
  apply_match(changes);
}

void WorldMerger::apply_match(WorldChanges& changes) {
  detail::MatchState& match = state_.match;
  for (const JobId id : changes.ended_jobs) match.jobs.erase(id);
  if (!changes.match) return;
  require(changes.match->last_job >= match.last_job, "a job has an impossible id");
  changes.match->jobs.merge(match.jobs);
  match = std::move(*changes.match);
}

void WorldMerger::put_together(const Type& type, Column& column) {
  detail::WorldImage::Column& image = *column.image;
  trim(image.slots);
  const std::size_t count = ecs::detail::count_slots(image.slots);
  if (column.sources.size() == 1 && count == ecs::detail::count_slots(column.sources[0].slots)) {
    image.fields = std::move(column.sources[0].fields);
    return;
  }
  newest_.resize(slots_.generations.size());
  for (std::size_t at = 0; at < type.fields.size(); ++at) {
    const bool has_length = detail::has_bytes(type.fields[at]);
    const std::size_t fixed_bytes = has_length ? sizeof(std::uint32_t) : detail::scalar_bytes(type.fields[at].type);
    const auto size_of = [&](const std::uint8_t* value) {
      std::uint32_t length = 0;
      if (has_length) std::memcpy(&length, value, sizeof length);
      return fixed_bytes + length;
    };
    for (const Rows& source : column.sources) {
      const std::uint8_t* next = source.fields[at].data();
      for_each_slot(source.slots,
                    [&](std::uint32_t slot) { newest_[slot] = std::exchange(next, next + size_of(next)); });
    }
    std::size_t bytes = 0;
    for_each_slot(image.slots, [&](std::uint32_t slot) { bytes += size_of(newest_[slot]); });
    std::uint8_t* out = image.fields.emplace_back(bytes).data();
    for_each_slot(image.slots,
                  [&](std::uint32_t slot) { out = std::copy_n(newest_[slot], size_of(newest_[slot]), out); });
  }
}

void WorldMerger::finish() {
  trim(slots_.zombies);
  if (collectors_) {
    slots_.collected.clear();
    for (const auto& [name, slots] : *collectors_) {
      require_all(slots, exists, slots_);
      add_slots(slots_.collected.emplace_back(ecs::detail::Slots::Collected{name, {}}).slots, slots);
    }
  } else {
    for (const ecs::detail::Slots::Collected& entry : slots_.collected) require_all(entry.slots, exists, slots_);
  }
  for (std::size_t type = 0; type < columns_.size(); ++type) {
    for (Column& column : columns_[type]) put_together(schema_.types()[type], column);
  }
  sight_.capture(state_.sight);
}

}  // namespace tickflock::storage
