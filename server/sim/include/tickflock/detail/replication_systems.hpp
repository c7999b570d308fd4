#pragma once

#include <array>
#include <memory>
#include <string>
#include <tickflock/detail/any_world.hpp>
#include <tickflock/detail/rounding.hpp>
#include <tickflock/detail/visibility.hpp>
#include <tickflock/ecs/feature.hpp>
#include <tickflock/ecs/reactive_system.hpp>

namespace tickflock::detail {

/// Reports the entities whose C was added, replaced or removed. These systems are the only source of changes.
template <class Game, class C>
class ReplicateSystem final : public ecs::ReactiveSystem<Game> {
 public:
  ReplicateSystem(Game& game, Stage& stage)
      : ecs::ReactiveSystem<Game>(game, ecs::added_or_removed<C>()),
        game_(game),
        stage_(stage),
        changes_(stage.changes),
        type_(type_of<C>()),
        lines_(has_lines && stage.lines ? &stage.lines->of(type_) : nullptr) {
    ecs::detail::Access::exempt_from_leak_report(this->collector());
  }

 private:
  using Entity = typename Game::Entity;
  using Batch = typename Game::Batch;
  using Words = std::array<Word, Reflect<C>::field_count>;

  static constexpr bool has_lines = Reflect<C>::line_count != 0;
  /// Its lines say all that there is to say. A predicted component is also sent exactly, to its owner.
  static constexpr bool is_all_lines =
      has_lines && Reflect<C>::line_count == Reflect<C>::field_count && !Reflect<C>::predict;
  /// While its words stay the same, nothing is to be done for it.
  static constexpr bool is_plain =
      Reflect<C>::replicated && !has_lines && !Reflect<C>::predict && !ecs::Flag<C> && std::is_trivially_copyable_v<C>;

  void execute(Batch batch) override {
    const bool lines_are_enough = is_all_lines && lines_ != nullptr && !changes_.wants_every_point();
    for (const auto entity : news_in(batch, lines_are_enough)) {
      if constexpr (Reflect<C>::predict && !ecs::Flag<C>) round(entity);
      if constexpr (has_lines) {
        const bool came_or_went = lines_ != nullptr && follow(entity);
        if (lines_are_enough && !came_or_went) continue;
      }
      if constexpr (Reflect<C>::replicated) report(entity.id(), entity.template try_get<C>());
      if constexpr (Reflect<C>::owner) changes_.set_owner(entity.id(), owner_of<Game>(entity));
      if constexpr (Reflect<C>::restriction != Audience::all)
        changes_.set_restriction(entity.id(), restriction_of<Game>(entity));
    }
  }

  /// Leaves out most of those that keep to their lines, or that were given the values that they had.
  Batch news_in(Batch batch, [[maybe_unused]] bool lines_are_enough) {
    if constexpr (is_all_lines) {
      if (!lines_are_enough) return batch;
      batch = sift(batch, [this](Entity entity, const C& value) {
        return lines_->follow_quickly(entity.id().slot(), steps_of(value));
      });
      lines_->note_moved(sieve_.taken_out());
    } else if constexpr (is_plain) {
      // On one thread this is no quicker than reporting them.
      if (!stage_.share_out) return batch;
      batch = sift(batch, [this](Entity entity, const C& value) { return holds(entity.id(), value); });
    }
    return batch;
  }

  template <class NeedsNothing>
  Batch sift(Batch batch, NeedsNothing needs_nothing) {
    const auto test = [this, needs_nothing](ecs::detail::SlotBits slots) {
      std::uint64_t found = 0;
      for (const Entity entity : Batch(game_, {&slots, 1})) {
        const C* value = entity.template try_get<C>();
        if (value != nullptr && needs_nothing(entity, *value)) found |= std::uint64_t{1} << (entity.id().slot() % 64);
      }
      return found;
    };
    return {game_, sieve_.sift(ecs::detail::Access::words(batch), std::ref(test), stage_.share_out)};
  }

  [[nodiscard]] bool holds(ecs::EntityId id, const C& value) const {
    Words words{};
    bool is_numbers = true;
    Reflect<C>::fields(value, [&]<class T>(std::size_t at, const T& field) {
      if constexpr (TextOrCompound<T>) {
        is_numbers = false;
      } else {
        words[at] = to_word(type_.fields[at], field);
      }
    });
    return is_numbers && changes_.holds(id, type_, words.data());
  }

  // A client can only roll back to the values that it is sent, so the next tick must start from those on both ends.
  // This is no change of the game's, and reactive systems are not woken for it. An index or a handler has to hear.
  void round(typename Game::Entity entity) {
    if (!entity.template has<C>()) return;
    ecs::detail::Pool& pool = ecs::detail::Access::pool<C>(game_);
    const C value = rounded(entity.template get<C>());
    if (pool.observed && value != entity.template get<C>()) {
      entity.replace(value);
    } else {
      pool.values.at<C>(entity.id().slot()) = value;
    }
  }

  /// Says whether the component has come or gone.
  bool follow(Entity entity) {
    if (const C* value = entity.template try_get<C>()) return lines_->follow(entity.id().slot(), steps_of(*value));
    lines_->remove(entity.id().slot());
    return true;
  }

  /// Of the fields with a tolerance.
  [[gnu::always_inline]] std::array<double, Reflect<C>::line_count> steps_of(const C& value) const {
    std::array<double, Reflect<C>::line_count> steps{};
    Reflect<C>::fields(value, [&]<class T>(std::size_t at, const T& field) {
      if constexpr (std::is_floating_point_v<T>) {
        const Field& info = type_.fields[at];
        if constexpr (Reflect<C>::line_count == Reflect<C>::field_count) {
          steps[at] = in_steps(info, field);
        } else if (info.tolerance != 0) {
          steps[info.layout.line] = in_steps(info, field);
        }
      }
    });
    return steps;
  }

  void report(ecs::EntityId id, const C* value) {
    if (value == nullptr) {
      changes_.unset(id, type_);
      return;
    }
    Words words{};
    Reflect<C>::fields(*value, [&]<class T>(std::size_t at, const T& field) {
      if constexpr (TextOrCompound<T>) {
        const Field& info = type_.fields[at];
        const auto acquire = [&](std::string_view bytes) { words[at] = changes_.acquire(info, bytes); };
        if (with_sent_bytes(info, field, acquire)) stage_.note_cut(type_, info);
      } else {
        words[at] = to_word(type_.fields[at], field);
      }
    });
    changes_.set(id, type_, words.data());
  }

  Game& game_;
  Stage& stage_;
  ChangeSink& changes_;
  const Type& type_;
  ComponentLines* lines_;
  Sieve sieve_;
};

/// Runs last, when it is known which entities are new, gone or in another cell.
template <class Game>
class SpawnAndRemoveSystem final : public ecs::System {
 public:
  SpawnAndRemoveSystem(Game& game, const Schema& schema, Stage& stage) : game_(game), schema_(schema), stage_(stage) {}

  void execute() override {
    if (!on_destroyed_ && stage_.sight.has_entities()) forget_sight_of_destroyed();
    stage_.sight.follow([this](ecs::EntityId id) { return replicated_position<Game>(game_.find(id), schema_); },
                        [this](PlayerId player) { stage_.changes.reconsider(player); });
    if (stage_.lines) stage_.lines->end_tick();
    stage_.changes.settle(stage_.sight);
  }

 private:
  // Only from when the game first shows something, so that other games destroy their entities for less.
  void forget_sight_of_destroyed() {
    Sight& sight = stage_.sight;
    sight.forget_unless([this](ecs::EntityId id) { return game_.find(id).alive(); });
    on_destroyed_ = game_.on_destroyed([&sight](typename Game::Entity entity) { sight.forget(entity.id()); });
  }

  Game& game_;
  const Schema& schema_;
  Stage& stage_;
  std::optional<ecs::Subscription> on_destroyed_;
};

template <class Game>
class ReplicationFeature final : public ecs::Feature {
 public:
  ReplicationFeature(Game& game, const Schema& schema, Stage& stage) : Feature("Replication") {
    Game::for_each_type([&]<class C>() {
      if constexpr (Reflect<C>::replicated || Reflect<C>::owner || Reflect<C>::restriction != Audience::all) {
        this->add(replicator_name(type_of<C>()), std::unique_ptr<System>(new ReplicateSystem<Game, C>(game, stage)));
      }
    });
    this->template add<SpawnAndRemoveSystem<Game>>(game, schema, stage);
  }
};

}  // namespace tickflock::detail
