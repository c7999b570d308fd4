#include <entt/entity/mixin.hpp>
#include <entt/entity/registry.hpp>
#include <vector>

#include "ecs_workload.hpp"

namespace bench {
namespace {

using Collector = entt::reactive_mixin<entt::storage<void>>;

template <class C>
void watch(Collector& collector, entt::registry& registry) {
  collector.bind(registry);
  collector.on_construct<C>().template on_update<C>();
}

/// Through the storage, which spares a look-up of the pool for each entity.
template <class C>
std::uint64_t drain(Collector& collector, entt::registry& registry) {
  const auto& storage = registry.storage<C>();
  std::uint64_t sum = 0;
  for (const entt::entity entity : collector) sum += digest(storage.get(entity));
  collector.clear();
  return sum;
}

class Moving final : public Work {
 public:
  Moving(std::size_t entities, unsigned percent) {
    static_cast<void>(registry_.group<Position, Direction, Target>());
    for (std::size_t at = 0; at < entities; ++at) {
      const entt::entity entity = registry_.create();
      registry_.emplace<Position>(entity, start_of(at));
      registry_.emplace<Direction>(entity, Direction{1, 0});
      if (moves(at, percent)) registry_.emplace<Target>(entity, target_of(at));
    }
    watch<Position>(moved_, registry_);
    watch<Direction>(turned_, registry_);
  }

  std::uint64_t run() override {
    auto& positions = registry_.storage<Position>();
    auto& directions = registry_.storage<Direction>();
    registry_.group<Position, Direction, Target>().each(
        [&](entt::entity mover, Position position, const Direction&, Target target) {
          const Step step = step_towards(position, target);
          positions.patch(mover, [&](Position& stored) { stored = step.position; });
          directions.patch(mover, [&](Direction& stored) { stored = step.direction; });
        });
    return drain<Position>(moved_, registry_) + drain<Direction>(turned_, registry_);
  }

 private:
  entt::registry registry_;
  Collector moved_, turned_;
};

// A component can be owned by one group only, so the other two groups own none that they share.
class Churning final : public Work {
 public:
  explicit Churning(std::size_t entities) : entities_(entities) {
    static_cast<void>(members());
    watch<Position>(moved_, registry_);
  }

  std::uint64_t run() override {
    for (std::size_t at = 0; at < entities_.size(); ++at) {
      const entt::entity entity = entities_[at] = registry_.create();
      registry_.emplace<Position>(entity, start_of(at));
      registry_.emplace<Direction>(entity, Direction{1, 0});
      registry_.emplace<Target>(entity, target_of(at));
      registry_.emplace<Sprite>(entity, Sprite{1});
    }
    const std::uint64_t sum = drain<Position>(moved_, registry_) + members();
    for (const entt::entity entity : entities_) registry_.destroy(entity);
    return sum + registry_.group<Position, Direction>().size();
  }

 private:
  std::size_t members() {
    return registry_.group<Position, Direction>().size() +
           registry_.group<Target>(entt::get<Position, Direction>).size() +
           registry_.group<Sprite>(entt::get<Position>).size();
  }

  entt::registry registry_;
  Collector moved_;
  std::vector<entt::entity> entities_;
};

class Reading final : public Work {
 public:
  explicit Reading(std::size_t entities) {
    static_cast<void>(registry_.group<Position, Direction>());
    for (std::size_t at = 0; at < entities; ++at) {
      const entt::entity entity = registry_.create();
      registry_.emplace<Position>(entity, start_of(at));
      registry_.emplace<Direction>(entity, Direction{1, 0});
    }
  }

  std::uint64_t run() override {
    std::uint64_t sum = 0;
    registry_.group<Position, Direction>().each(
        [&](const Position& position, const Direction& direction) { sum += digest(position) ^ digest(direction); });
    return sum;
  }

 private:
  entt::registry registry_;
};

}  // namespace

Contestant entt_ecs() { return {"EnTT", make<Moving>, make<Churning>, make<Reading>}; }

}  // namespace bench
