#pragma once

#include <array>
#include <memory>
#include <string>
#include <tickflock/detail/change_sink.hpp>
#include <tickflock/detail/visibility.hpp>
#include <tickflock/ecs/feature.hpp>
#include <tickflock/ecs/reactive_system.hpp>

namespace tickflock::detail {

/// Reports the entities whose C was added, replaced or removed. These systems are the only source of changes.
template <class Game, class C>
class ReplicateSystem final : public ecs::ReactiveSystem<Game> {
 public:
  ReplicateSystem(Game& game, ChangeSink& changes)
      : ecs::ReactiveSystem<Game>(game, ecs::added_or_removed<C>()), changes_(changes), type_(type_of<C>()) {
    ecs::detail::Access::exempt_from_leak_report(this->collector());
  }

 private:
  void execute(typename Game::Batch batch) override {
    for (const auto entity : batch) {
      if constexpr (Reflect<C>::replicated) report(entity.id(), entity.template try_get<C>());
      if constexpr (Reflect<C>::owner) changes_.set_owner(entity.id(), owner_of<Game>(entity));
      if constexpr (Reflect<C>::restriction != Audience::all)
        changes_.set_restriction(entity.id(), restriction_of<Game>(entity));
    }
  }

  void report(ecs::EntityId id, const C* value) {
    if (value == nullptr) {
      changes_.unset(id, type_);
      return;
    }
    std::array<Word, Reflect<C>::field_count> words{};
    Reflect<C>::fields(*value, [&]<class T>(std::size_t at, const T& field) {
      if constexpr (std::is_same_v<T, std::string>) {
        words[at] = changes_.acquire(type_.fields[at], field);
      } else {
        words[at] = to_word(type_.fields[at], field);
      }
    });
    changes_.set(id, type_, words.data());
  }

  ChangeSink& changes_;
  const Type& type_;
};

/// Runs last, when it is known which entities are new, gone or in another cell.
class SpawnAndRemoveSystem final : public ecs::System {
 public:
  explicit SpawnAndRemoveSystem(ChangeSink& changes) : changes_(changes) {}
  void execute() override { changes_.settle(); }

 private:
  ChangeSink& changes_;
};

template <class Game>
class ReplicationFeature final : public ecs::Feature {
 public:
  ReplicationFeature(Game& game, ChangeSink& changes) : Feature("Replication") {
    Game::for_each_type([&]<class C>() {
      if constexpr (Reflect<C>::replicated || Reflect<C>::owner || Reflect<C>::restriction != Audience::all) {
        this->add("Replicate" + type_of<C>().name + "System",
                  std::make_unique<ReplicateSystem<Game, C>>(game, changes));
      }
    });
    add<SpawnAndRemoveSystem>(changes);
  }
};

}  // namespace tickflock::detail
