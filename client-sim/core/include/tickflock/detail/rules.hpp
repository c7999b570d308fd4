#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <tickflock/detail/replication_systems.hpp>
#include <tickflock/world.hpp>
#include <vector>

// The seam between a game's shared systems and the client's core, which is compiled without their types.
namespace tickflock::detail {

struct PredictorMaker;
const PredictorMaker& predictor_maker();

/// A world that has only the shared systems, and whose entities the core makes and changes.
class SharedWorld {
 public:
  virtual ~SharedWorld() = default;

  /// These two return the entities that the systems made and that are still alive, in order of slot.
  virtual std::vector<ecs::EntityId> initialize() = 0;
  virtual std::vector<ecs::EntityId> step() = 0;
  /// Tells the stage's ChangeSink what has changed. A step does so too.
  virtual void report() = 0;
  /// Empties the reactive systems' collectors.
  virtual void forget_changes() = 0;

  virtual ecs::EntityId create() = 0;
  [[nodiscard]] virtual bool alive(ecs::EntityId id) = 0;
  /// Does nothing if it is gone.
  virtual void destroy(ecs::EntityId id) = 0;
  virtual void set(ecs::EntityId id, std::size_t type, std::span<const Value> values) = 0;
  virtual void unset(ecs::EntityId id, std::size_t type) = 0;
};

struct Rules {
  const Schema* schema = nullptr;
  std::function<std::unique_ptr<SharedWorld>(Stage&)> make_world;
  const PredictorMaker* predictors = nullptr;
};

/// What the C API predicts with. A library that has a game's systems inside sets it as it loads.
extern const Rules* linked_rules;

template <class Types>
class TypedSharedWorld final : public SharedWorld {
  using Game = typename Types::Game;

 public:
  TypedSharedWorld(Stage& stage, const std::function<void(World<Types>&)>& add_systems)
      : world_(stage),
        replication_(world_.game, Types::schema(), stage),
        on_created_(world_.game.on_created([this](typename Game::Entity entity) { made_.push_back(entity.id()); })) {
    add_systems(world_);
    world_.systems.template add<ecs::CleanupSystem<Game>>(world_.game);
  }

  std::vector<ecs::EntityId> initialize() override {
    world_.systems.initialize();
    return finish();
  }

  std::vector<ecs::EntityId> step() override {
    made_.clear();
    world_.systems.execute();
    world_.systems.cleanup();
    return finish();
  }

  void report() override { replication_.execute(); }
  void forget_changes() override { world_.systems.clear(); }

  ecs::EntityId create() override {
    const ecs::EntityId id = world_.game.create().id();
    made_.clear();
    return id;
  }
  [[nodiscard]] bool alive(ecs::EntityId id) override { return world_.game.find(id).alive(); }
  void destroy(ecs::EntityId id) override {
    if (alive(id)) world_.game.find(id).destroy();
  }

  void set(ecs::EntityId id, std::size_t type, std::span<const Value> values) override {
    const auto entity = world_.game.find(id);
    with_type(type, [&]<class C>() {
      C component;
      Reflect<C>::fields(component, [&](std::size_t at, auto& field) { from_value(values[at], field); });
      if constexpr (ecs::Unique<C>) {
        // When it passes from one entity to another, the two changes may arrive in either order.
        const auto holder = world_.game.template holder<C>();
        if (holder && holder != entity) holder.template remove<C>();
      }
      entity.replace(std::move(component));
    });
  }

  void unset(ecs::EntityId id, std::size_t type) override {
    const auto entity = world_.game.find(id);
    with_type(type, [&]<class C>() {
      if (entity.template has<C>()) entity.template remove<C>();
    });
  }

 private:
  template <class Visit>
  static void with_type(std::size_t type, Visit visit) {
    Game::for_each_type([&]<class C>() {
      if constexpr (Reflect<C>::replicated) {
        if (Reflect<C>::index == type) visit.template operator()<C>();
      }
    });
  }

  std::vector<ecs::EntityId> finish() {
    report();
    std::erase_if(made_, [&](ecs::EntityId id) { return !alive(id); });
    std::ranges::sort(made_, {}, &ecs::EntityId::slot);
    return std::exchange(made_, {});
  }

  World<Types> world_;
  ReplicationFeature<Game> replication_;
  std::vector<ecs::EntityId> made_;
  ecs::Subscription on_created_;
};

template <class Types>
Rules rules_of(std::function<void(World<Types>&)> add_systems) {
  return {&Types::schema(),
          [add_systems = std::move(add_systems)](Stage& stage) {
            return std::make_unique<TypedSharedWorld<Types>>(stage, add_systems);
          },
          &predictor_maker()};
}

}  // namespace tickflock::detail
