// What follows from adding, replacing or removing a component: groups, then indices, then handlers.
#include <algorithm>
#include <tickflock/ecs/detail/core.hpp>

namespace tickflock::ecs::detail {

bool GroupState::matches_more(const std::uint32_t* components) const {
  bool any = pattern.any.empty() || (*components & mask.any) != 0;
  for (const MaskWord& more : more_masks) {
    const std::uint32_t has = *++components;
    if ((has & more.all) != more.all || (has & more.none) != 0) return false;
    any = any || (has & more.any) != 0;
  }
  return any;
}

void Core::fail_missing(Handle entity, std::size_t component, std::string_view action) const {
  fail(ErrorKind::missing, action_on(action, component, "of"), entity,
       alive(entity) ? "it has none; check has() first" : "it has been destroyed; check alive() or has() first");
}

void Core::check_add(Handle entity, std::size_t component, const void* value) const {
  if (!alive(entity)) fail_destroyed(action_on("add", component, "to"), entity);
  if (has(entity, component)) {
    fail(ErrorKind::already_has, action_on("add", component, "to"), entity, "it already has one; use replace()");
  }
  const Pool& pool = pools_[component];
  if (pool.unique_holder != no_slot) {
    fail(ErrorKind::not_unique, action_on("add", component, "to"), entity,
         "it is unique and " + label(handle(pool.unique_holder)) + " has it; use the context's set()");
  }
  if (!pool.watchers.empty()) check_watchers(entity, component, value);
}

void Core::check_replace(Handle entity, std::size_t component, const void* value) const {
  if (!alive(entity)) fail_destroyed(action_on("replace", component, "on"), entity);
  if (has(entity, component)) check_watchers(entity, component, value);
}

// A null value stands for a removal.
void Core::check_watchers(Handle entity, std::size_t component, const void* value) const {
  const auto will_have = [&](std::size_t other) { return other == component ? value != nullptr : has(entity, other); };
  for (const Watcher* watcher : pools_[component].watchers) {
    const Pattern& pattern = watcher->group->pattern;
    if (std::ranges::all_of(pattern.all, will_have) && std::ranges::none_of(pattern.none, will_have) &&
        (pattern.any.empty() || std::ranges::any_of(pattern.any, will_have))) {
      watcher->check(entity.slot, component, value);
    }
  }
}

void Core::remove(Handle entity, std::size_t component) {
  if (component >= types_.size()) {
    fail(ErrorKind::bad_argument, "remove component " + std::to_string(component) + " from", entity,
         "there is no such index; use find_component()");
  }
  if (!alive(entity)) fail_destroyed(action_on("remove", component, "from"), entity);
  if (!has(entity, component)) {
    fail(ErrorKind::missing, action_on("remove", component, "from"), entity, "it has none; check has() first");
  }
  check_watchers(entity, component, nullptr);
  types_[component].remove(*this, pools_[component], entity, component);
}

void Core::remove_all(Handle entity) {
  for (std::size_t component = 0; component < types_.size(); ++component) {
    if (alive(entity) && has(entity, component)) remove(entity, component);
  }
}

void Core::added(Handle entity, std::size_t component, const void* value) {
  record(entity.slot)[1 + (component / 32)] |= 1U << (component % 32);
  if (types_[component].unique) pools_[component].unique_holder = entity.slot;
  if (marks_) marks_->components[component].set(entity.slot);
  regroup(entity, component, value, true);
}

void Core::removed(Handle entity, std::size_t component, const void* value) {
  record(entity.slot)[1 + (component / 32)] &= ~(1U << (component % 32));
  pools_[component].unique_holder = no_slot;
  if (marks_) marks_->components[component].set(entity.slot);
  regroup(entity, component, value, false);
}

[[gnu::always_inline]] inline bool Core::update_membership(GroupState& group, std::uint32_t slot) {
  const std::uint32_t* entity = record(slot);
  const bool matches = group.matches(entity + 1);
  if (matches == group.members.test(slot)) return false;
  if (matches) {
    if ((entity[0] & dead_bit) != 0) return false;
    group.members.set(slot);
    ++group.size;
  } else {
    group.members.reset(slot);
    --group.size;
  }
  for (Bitset* collected : matches ? group.collect_added : group.collect_removed) collected->set(slot);
  return true;
}

[[gnu::always_inline]] inline void Core::regroup(Handle entity, std::size_t component, const void* value,
                                                 bool was_added) {
  const Pool& pool = pools_[component];
  if (pool.observed) {
    regroup_observed(entity, component, value, was_added);
    return;
  }
  for (GroupState* group : pool.groups) update_membership(*group, entity.slot);
}

// pending_events_ is a stack, because a handler may start another change.
void Core::regroup_observed(Handle entity, std::size_t component, const void* value, bool was_added) {
  const Hold hold(*this);
  const Pool& pool = pools_[component];
  const std::size_t first = pending_events_.size();
  for (GroupState* group : pool.groups) {
    if (update_membership(*group, entity.slot)) pending_events_.emplace_back(group, group->members.test(entity.slot));
  }
  const std::size_t last = pending_events_.size();
  try {
    for (Watcher* watcher : pool.watchers) watcher->changed(entity.slot);
    for (std::size_t at = first; at < last; ++at) {
      const auto [group, joined] = pending_events_[at];
      (joined ? group->signals.added : group->signals.removed).emit(entity, component, value, nullptr);
    }
  } catch (...) {
    pending_events_.resize(first);
    throw;
  }
  pending_events_.resize(first);
  if (const auto own = entity_signals_.find(entity.slot); own != entity_signals_.end()) {
    (was_added ? own->second.added : own->second.removed).emit(entity, component, value, nullptr);
  }
}

void Core::replaced(Handle entity, std::size_t component, const void* value, const void* previous) {
  const Hold hold(*this);
  Pool& pool = pools_[component];
  pool.collect_replacement(entity.slot);
  for (Watcher* watcher : pool.watchers) watcher->changed(entity.slot);
  // By position, because a handler may make another group. A handler may also take the entity out of this one.
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (std::size_t at = 0, count = pool.groups.size(); at < count; ++at) {
    const GroupState& group = *pool.groups[at];
    const auto member = [&] { return group.members.test(entity.slot); };
    if (member()) group.signals.removed.emit(entity, component, previous, nullptr);
    if (member()) group.signals.added.emit(entity, component, value, nullptr);
    if (member()) group.signals.replaced.emit(entity, component, value, previous);
  }
  if (const auto own = entity_signals_.find(entity.slot); own != entity_signals_.end()) {
    own->second.replaced.emit(entity, component, value, previous);
  }
}

}  // namespace tickflock::ecs::detail
