#pragma once

#include <functional>
#include <tickflock/ecs/reactive_system.hpp>
#include <unordered_map>
#include <utility>

namespace tickflock::ecs {

/// Tells listeners about one component, once a tick and with its final value, at this system's place in the tree.
template <class Ctx, class C>
class ListenerSystem final : public ReactiveSystem<Ctx> {
 public:
  using Entity = typename Ctx::Entity;
  using Listener = std::function<void(Entity, const C&)>;

  explicit ListenerSystem(Ctx& context)
      : ReactiveSystem<Ctx>(context, added_or_removed<C>()), on_destroyed_(context.on_destroyed([this](Entity entity) {
          if (own_.contains(entity.id())) destroyed_.push_back(entity.id());
        })) {}

  /// C was added to or replaced on any entity.
  Subscription on_changed(Listener listener) { return any_.changed.subscribe(std::move(listener)); }
  /// Any entity lost C, or was destroyed with it. The listener gets the last value.
  Subscription on_removed(Listener listener) { return any_.removed.subscribe(std::move(listener)); }

  Subscription on_changed(Entity entity, Listener listener) {
    return own(entity).changed.subscribe(std::move(listener));
  }
  Subscription on_removed(Entity entity, Listener listener) {
    return own(entity).removed.subscribe(std::move(listener));
  }

  /// Forgets the listeners of destroyed entities that have nothing more to hear.
  void cleanup() override {
    for (const EntityId id : overdue_) own_.erase(id);
    overdue_.swap(destroyed_);
    destroyed_.clear();
  }

 private:
  struct Signals {
    detail::Signal<Entity, const C&> changed, removed;
  };

  Signals& own(Entity entity) {
    if (!entity.alive()) {
      throw Error(ErrorKind::destroyed,
                  "cannot listen to " + entity.to_string() + ": it is not alive; check alive() first");
    }
    return own_[entity.id()];
  }

  void execute(typename Ctx::Batch batch) override {
    for (const Entity entity : batch) {
      const bool present = entity.template has<C>();
      const C* stored = present ? &entity.template get<C>() : entity.template last_removed<C>();
      if (stored == nullptr) continue;
      const C value = *stored;  // a listener may change the entity
      if (const auto own = own_.find(entity.id()); own != own_.end()) {
        (present ? own->second.changed : own->second.removed).emit(entity, value);
      }
      (present ? any_.changed : any_.removed).emit(entity, value);
    }
  }

  Signals any_;
  std::unordered_map<EntityId, Signals> own_;
  std::vector<EntityId> destroyed_, overdue_;
  Subscription on_destroyed_;
};

}  // namespace tickflock::ecs
