// Who listens: groups, collectors, indices and handlers, and the plan that each component follows to reach them.
#include <algorithm>
#include <tickflock/ecs/detail/core.hpp>

namespace tickflock::ecs::detail {
namespace {

void normalise(std::vector<std::size_t>& components) {
  std::ranges::sort(components);
  components.erase(std::ranges::unique(components).begin(), components.end());
}

bool contains(const std::vector<std::size_t>& components, std::size_t component) {
  return std::ranges::binary_search(components, component);
}

bool mentions(const Pattern& pattern, std::size_t component) {
  return contains(pattern.all, component) || contains(pattern.any, component) || contains(pattern.none, component);
}

/// As in Entitas, a replacement counts both as an addition and as a removal.
void plan_trigger(Pool& pool, std::size_t component, const GroupTrigger& trigger, Bitset& collected) {
  const Pattern& pattern = trigger.group->pattern;
  if (!mentions(pattern, component)) return;
  pool.keeps_removed = pool.keeps_removed || trigger.on_removed;
  if (pattern.all == std::vector{component} && pattern.any.empty() && pattern.none.empty()) {
    pool.collectors.push_back(&collected);
  } else {
    pool.guarded.push_back({&trigger.group->members, &collected});
  }
}

}  // namespace

GroupState& Core::group(Pattern pattern) {
  for (auto* components : {&pattern.all, &pattern.any, &pattern.none}) {
    normalise(*components);
    if (!components->empty() && components->back() >= types_.size()) {
      fail(ErrorKind::bad_matcher, "make a group",
           "there is no component " + std::to_string(components->back()) + "; use find_component()");
    }
  }
  if (pattern.all.empty() && pattern.any.empty()) {
    fail(ErrorKind::bad_matcher, "make the group " + describe(pattern),
         "it needs all_of or any_of; for every entity use entities()");
  }
  for (const auto& group : groups_) {
    if (group->pattern == pattern) return *group;
  }

  GroupState& group = *groups_.emplace_back(std::make_unique<GroupState>());
  group.more_masks.resize(stride_ - 2);
  const auto mask = [&](std::size_t at) -> auto& { return at < 32 ? group.mask : group.more_masks[(at / 32) - 1]; };
  for (const std::size_t at : pattern.all) mask(at).all |= 1U << (at % 32);
  for (const std::size_t at : pattern.any) mask(at).any |= 1U << (at % 32);
  for (const std::size_t at : pattern.none) mask(at).none |= 1U << (at % 32);
  group.pattern = std::move(pattern);
  group.members.grow(capacity_);
  find_members(group);
  for (std::size_t component = 0; component < pools_.size(); ++component) {
    if (mentions(group.pattern, component)) pools_[component].groups.push_back(&group);
  }
  on_group_created.emit(group);
  return group;
}

void Core::find_members(GroupState& group) {
  everything_.members.for_each([&](std::uint32_t slot) {
    if (!group.matches(record(slot) + 1)) return;
    group.members.set(slot);
    ++group.size;
  });
}

bool Core::matches(Handle entity, const Pattern& pattern) const {
  const auto present = [&](std::size_t component) { return component < types_.size() && has(entity, component); };
  return std::ranges::all_of(pattern.all, present) && std::ranges::none_of(pattern.none, present) &&
         (pattern.any.empty() || std::ranges::any_of(pattern.any, present));
}

Handle Core::single(const GroupState& group) const {
  if (group.size > 1) {
    fail(ErrorKind::not_single, "get the single entity of " + describe(group.pattern),
         "it has " + std::to_string(group.size) + " members; iterate over it instead");
  }
  return group.size == 0 ? Handle{} : handle(group.members.first());
}

void Core::search_all_of(const GroupState& group, std::size_t component, std::string_view action) const {
  if (contains(group.pattern.all, component)) return;
  fail(ErrorKind::bad_matcher, action_on(action, component, "of") + " the group " + describe(group.pattern),
       "a member may lack it; add it to all_of");
}

void Core::add_trigger(CollectorState& collector, const Pattern& pattern, bool on_added, bool on_removed) {
  GroupState& members = group(pattern);
  collector.triggers.push_back({&members, on_added, on_removed});
  // Saves know a collector by this name, so its form is fixed.
  if (!collector.name.empty()) collector.name += ", ";
  if (on_added) collector.name += on_removed ? "added_or_" : "added ";
  if (on_removed) collector.name += "removed ";
  collector.name += describe(members.pattern);
}

void Core::attach(CollectorState& collector) {
  collector.core = this;
  collector.collected.grow(capacity_);
  collectors_.push_back(&collector);
  replan();
}

void Core::detach(CollectorState& collector) {
  std::erase(collectors_, &collector);
  replan();
  sweep();
}

void Core::attach(Watcher& watcher) {
  watcher.core = this;
  watchers_.push_back(&watcher);
  replan();
}

void Core::detach(Watcher& watcher) {
  std::erase(watchers_, &watcher);
  replan();
}

void Core::clear(CollectorState& collector) {
  collector.collected.clear();
  sweep();
}

void Core::replan() {
  for (const auto& group : groups_) {
    group->collect_added.clear();
    group->collect_removed.clear();
  }
  for (std::size_t component = 0; component < pools_.size(); ++component) {
    Pool& pool = pools_[component];
    pool.collectors.clear();
    pool.guarded.clear();
    pool.watchers.clear();
    pool.keeps_removed = false;
    for (Watcher* watcher : watchers_) {
      if (mentions(watcher->group->pattern, component)) pool.watchers.push_back(watcher);
    }
    pool.observed = !pool.watchers.empty() || !entity_signals_.empty() ||
                    std::ranges::any_of(pool.groups, [](const GroupState* group) { return !group->signals.empty(); });
  }
  for (CollectorState* collector : collectors_) {
    if (!collector->active) continue;
    for (const GroupTrigger& trigger : collector->triggers) {
      if (trigger.on_added) trigger.group->collect_added.push_back(&collector->collected);
      if (trigger.on_removed) trigger.group->collect_removed.push_back(&collector->collected);
      keeps_removed_ = keeps_removed_ || trigger.on_removed;
      for (std::size_t at = 0; at < pools_.size(); ++at) plan_trigger(pools_[at], at, trigger, collector->collected);
    }
  }
  if (marks_) plan_marks();
  find_sole_collectors();
}

void Core::find_sole_collectors() {
  for (Pool& pool : pools_) {
    const bool sole = !pool.observed && pool.guarded.empty() && pool.collectors.size() == 1;
    pool.sole_collector = sole ? pool.collectors[0]->setter() : Bitset::Setter();
  }
}

Subscription Core::subscribe(ChangeSignal& signal, ChangeSignal::Handler handler) {
  Subscription subscription = signal.subscribe(std::move(handler), [this, lifetime = lifetime()] {
    if (!lifetime.expired()) replan();
  });
  replan();
  return subscription;
}

EntitySignals& Core::signals_of(Handle entity) {
  if (!alive(entity)) fail_destroyed("subscribe to", entity);
  EntitySignals& signals = entity_signals_[entity.slot];
  if (entity_signals_.size() == 1) replan();
  return signals;
}

}  // namespace tickflock::ecs::detail
