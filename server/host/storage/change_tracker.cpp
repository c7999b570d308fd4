#include "server/host/storage/change_tracker.hpp"

#include <algorithm>

namespace tickflock::storage {
namespace {

using ecs::detail::Bitset;
using ecs::detail::ChangeMarks;
using ecs::detail::SparseSlots;

bool has_marks(const ChangeMarks& marks) {
  return !marks.lives.empty() || !std::ranges::all_of(marks.components, &Bitset::empty);
}

void move_marks(Bitset& from, Bitset& to) {
  from.drain_words([&](std::uint32_t index, std::uint64_t bits) { to.set_in_word(index, bits); });
}

void add_word(SparseSlots& slots, std::uint32_t index, std::uint64_t bits) {
  if (bits != 0) slots.push_back({index, bits});
}

}  // namespace

ChangeTracker::ChangeTracker(sim::Simulation& simulation)
    : stage_(simulation.stage()),
      imager_(simulation.world().imager()),
      recent_(imager_.core.mark_changes(imager_.mirrors)),
      unsaved_(recent_),
      sight_marks_(simulation.stage().sight.mark_changes()) {
  changes_.entities.components.resize(imager_.type_count);
  take_all();
}

bool ChangeTracker::has_changes() const {
  return has_marks(recent_) || has_marks(unsaved_) || !sight_marks_.entities.empty() || !sight_marks_.players.empty() ||
         stage_.match.revision != match_revision_ || stage_.match.jobs.size() != job_epochs_.size();
}

// Jobs get their epochs in order, so the newest tells.
bool ChangeTracker::has_new_job() const {
  if (stage_.match.jobs.empty()) return false;
  const auto& [id, job] = *stage_.match.jobs.rbegin();
  const auto known = job_epochs_.find(id);
  return known == job_epochs_.end() || known->second != job.epoch;
}

const EntityChanges& ChangeTracker::take_recent() {
  copy_entities(recent_);
  move_to_unsaved();
  return changes_.entities;
}

const WorldChanges& ChangeTracker::take_all() {
  move_to_unsaved();
  copy_entities(unsaved_);
  unsaved_.lives.clear();
  for (Bitset& marks : unsaved_.components) marks.clear();
  had_owners_ = imager_.core.has_owners();
  take_collectors();
  changes_.sight_marks = std::exchange(sight_marks_, {});
  stage_.sight.capture(changes_.sight_marks, changes_.sight);
  take_match();
  return changes_;
}

void ChangeTracker::move_to_unsaved() {
  unsaved_.grow(imager_.core.capacity());
  move_marks(recent_.lives, unsaved_.lives);
  for (std::size_t pool = 0; pool < recent_.components.size(); ++pool)
    move_marks(recent_.components[pool], unsaved_.components[pool]);
}

// A slot whose entity has come or gone is given all that it has, since a reader forgets all that it had.
void ChangeTracker::copy_entities(ChangeMarks& marks) {
  EntityChanges& changes = changes_.entities;
  const ecs::detail::Core& core = imager_.core;
  changes.random = stage_.random.state();
  changes.lives.slots.clear();
  marks.lives.for_each_word(
      [&](std::uint32_t index, std::uint64_t bits) { add_word(changes.lives.slots, index, bits); });
  core.save(changes.lives);

  for (const detail::Imager::Component& own : imager_.components) {
    const ecs::detail::Pool& pool = core.pool(own.pool);
    Bitset& changed = marks.components[own.pool];
    for (const auto [index, bits] : changes.lives.slots) changed.set_in_word(index, bits);
    EntityChanges::Component& component = changes.components[own.type];
    for (SparseSlots* slots : {&component.set.slots, &component.unset, &component.removed.slots}) slots->clear();
    changed.for_each_word([&](std::uint32_t index, std::uint64_t bits) {
      const std::uint64_t present = core.having(own.pool, {index, bits});
      add_word(component.set.slots, index, present);
      add_word(component.unset, index, bits & ~present & ~marks.lives.word(index));
      add_word(component.removed.slots, index, bits & pool.has_removed_value.word(index));
    });
    if (!component.set.slots.empty()) own.copy_out(pool.values, component.set.slots, component.set.fields);
    if (!component.removed.slots.empty())
      own.copy_out(pool.removed_values, component.removed.slots, component.removed.fields);
  }
}

void ChangeTracker::take_collectors() {
  std::vector<WorldChanges::Collector> now;
  for (const ecs::detail::CollectorState* collector : imager_.core.collectors().subspan(imager_.mirrors)) {
    SparseSlots& slots = now.emplace_back(WorldChanges::Collector{collector->name, {}}).slots;
    collector->collected.for_each_word([&](std::uint32_t index, std::uint64_t bits) { add_word(slots, index, bits); });
  }
  changes_.collectors.reset();
  if (now != collectors_) changes_.collectors = collectors_ = std::move(now);
}

void ChangeTracker::take_match() {
  const detail::MatchState& match = stage_.match;
  changes_.ended_jobs.clear();
  for (const auto& [id, epoch] : job_epochs_) {
    if (!match.jobs.contains(id)) changes_.ended_jobs.push_back(id);
  }
  changes_.match.reset();
  if (std::exchange(match_revision_, match.revision) != match.revision || has_new_job()) {
    changes_.match = {
        match.revision, match.capacity, match.locked, match.running, 0, match.listing, match.last_job, {}};
    for (const auto& [id, job] : match.jobs) {
      const auto [known, is_new] = job_epochs_.try_emplace(id, job.epoch);
      if (is_new || std::exchange(known->second, job.epoch) != job.epoch) changes_.match->jobs.emplace(id, job);
    }
  }
  for (const JobId id : changes_.ended_jobs) job_epochs_.erase(id);
}

}  // namespace tickflock::storage
