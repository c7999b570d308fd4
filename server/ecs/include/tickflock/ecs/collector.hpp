#pragma once

#include <cstddef>
#include <string>
#include <tickflock/ecs/batch.hpp>
#include <tickflock/ecs/matcher.hpp>
#include <utility>
#include <vector>

namespace tickflock::ecs {

/// Gathers each entity for which one of its triggers fires, once, until it is drained or cleared.
///
/// An entity stays in whatever happens to it later, so check that it still has what you need.
template <class Ctx>
class Collector {
 public:
  using Entity = typename Ctx::Entity;
  using Batch = typename Ctx::Batch;

  Collector(Ctx& context, const std::vector<typename Ctx::Trigger>& triggers) : context_(context) {
    detail::Core& core = detail::Access::core(context_);
    for (const auto& trigger : triggers)
      core.add_trigger(state_, detail::Access::pattern(trigger.matcher), trigger.on_added, trigger.on_removed);
    core.attach(state_);
  }

  template <class... Ms>
  explicit Collector(Ctx& context, detail::When<Ms>... triggers) : context_(context) {
    detail::Core& core = detail::Access::core(context_);
    (core.add_trigger(state_, detail::Access::pattern<typename Ctx::Matcher>(triggers.matcher), triggers.on_added,
                      triggers.on_removed),
     ...);
    core.attach(state_);
  }

  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  ~Collector() {
    if (state_.core != nullptr) state_.core->detach(state_);
  }

  /// Starts collecting again. What happened meanwhile stays missed.
  void activate() { set_active(true); }

  /// Stops collecting, and clears.
  void deactivate() {
    set_active(false);
    clear();
  }

  void clear() { state_.core->clear(state_); }

  [[nodiscard]] bool active() const { return state_.active; }
  [[nodiscard]] std::size_t size() const { return state_.collected.count(); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  [[nodiscard]] std::vector<Entity> to_vector() const {
    std::vector<Entity> entities;
    state_.collected.for_each(
        [&](std::uint32_t slot) { entities.push_back(detail::Access::entity_at(context_, slot)); });
    return entities;
  }

  /// Empties the collector and calls `consume(Batch)` if it held anything. What that triggers waits for next time.
  template <class Consume>
  void drain(Consume&& consume) {
    const detail::Snapshot taken(state_);
    if (!taken.words().empty()) std::forward<Consume>(consume)(Batch(context_, taken.words()));
  }

  /// The same for the entities that pass `filter(Entity)`. The others are dropped.
  template <class Filter, class Consume>
  void drain(Filter&& filter, Consume&& consume) {
    detail::Snapshot taken(state_);
    taken.filter([&](std::uint32_t slot) { return filter(detail::Access::entity_at(context_, slot)); });
    if (!taken.words().empty()) std::forward<Consume>(consume)(Batch(context_, taken.words()));
  }

 private:
  friend detail::Access;

  void set_active(bool active) {
    state_.active = active;
    state_.core->replan();
  }

  typename Ctx::Base& context_;
  detail::CollectorState state_;
};

}  // namespace tickflock::ecs
