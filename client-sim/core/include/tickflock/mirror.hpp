#pragma once

#include <tickflock/ecs/context.hpp>
#include <tickflock/interpolator.hpp>
#include <vector>

namespace tickflock {
namespace detail {

template <class C>
concept Replicated = Declared<C> && Reflect<C>::replicated;

}  // namespace detail

/// Keeps an ECS context in step with a replica, so that a client can draw it with reactive systems.
///
/// The context may have components of its own, as `GameWith<View>` does. It must outlive the mirror.
/// Its entities have ids of their own, while an `entity` field holds the server's: look that up with entity_for().
template <class Game>
class Mirror {
 public:
  Mirror(Replica replica, Game& game)
      : replica_(replica),
        game_(game),
        interpolator_(replica),
        on_add_(replica.on_add([this](Replica::Entity source) { add(source); })),
        on_remove_(replica.on_remove([this](Replica::Entity source) {
          if (entity_for(source).alive()) entity_for(source).destroy();
        })) {
    for (const Replica::Entity source : replica.entities()) add(source);
  }

  /// Call once a frame. Adds, replaces and removes the components that differ, with interpolated values.
  void update(Time now) {
    interpolator_.update(now);
    for (const Replica::Entity source : interpolator_.moving()) copy(source);
  }

  [[nodiscard]] typename Game::Entity entity_for(Replica::Entity source) const {
    return source.index() < entities_.size() ? entities_[source.index()] : typename Game::Entity();
  }

  /// By the server's id. The null entity if the replica does not hold it.
  [[nodiscard]] typename Game::Entity entity_for(ecs::EntityId id) const {
    const auto source = replica_.find(id);
    return source ? entity_for(*source) : typename Game::Entity();
  }

 private:
  void add(Replica::Entity source) {
    entities_.resize(std::max<std::size_t>(entities_.size(), source.index() + 1));
    entities_[source.index()] = game_.create();
    copy(source);
  }

  void copy(Replica::Entity source) {
    const auto entity = entity_for(source);
    Game::for_each_type([&]<class C>() {
      if constexpr (detail::Replicated<C>) {
        if (!entity.alive()) return;
        if (!source.has<C>()) {
          if (entity.template has<C>()) entity.template remove<C>();
          return;
        }
        if constexpr (ecs::Unique<C>) {
          // When it passes from one entity to another, the two changes may arrive in either order.
          if (const auto holder = game_.template holder<C>(); holder && holder != entity) holder.template remove<C>();
        }
        const C value = interpolator_.template get<C>(source);
        if (!entity.template has<C>() || entity.template get<C>() != value) entity.replace(value);
      }
    });
  }

  Replica replica_;
  Game& game_;
  Interpolator interpolator_;
  std::vector<typename Game::Entity> entities_;
  ecs::Subscription on_add_, on_remove_;
};

}  // namespace tickflock
