#pragma once

#include <cstddef>
#include <span>
#include <tickflock/ecs/collector.hpp>
#include <tickflock/ecs/system.hpp>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

namespace tickflock::ecs {

/// Runs only for the entities that its triggers collected since it last ran.
template <class Ctx>
class ReactiveSystem : public System {
 public:
  using Entity = typename Ctx::Entity;
  using Batch = typename Ctx::Batch;

  /// Takes triggers such as `added<Position>()`, or a vector of them.
  template <class... Triggers>
  explicit ReactiveSystem(Ctx& context, const Triggers&... triggers) : collector_(context, triggers...) {}

  void execute() final {
    const auto consume = [this](Batch batch) { execute(batch); };
    if (passes_all_) {
      collector_.drain(consume);
    } else {
      collector_.drain([this](Entity entity) { return filter(entity); }, consume);
    }
  }

  void activate() final { collector_.activate(); }
  void deactivate() final { collector_.deactivate(); }
  void clear() final { collector_.clear(); }

 protected:
  [[nodiscard]] Collector<Ctx>& collector() { return collector_; }

 private:
  /// Whether a collected entity, as it is now, belongs in the batch. By default all do, destroyed ones too.
  [[nodiscard]] virtual bool filter(Entity /*entity*/) const {
    passes_all_ = true;  // being private, this runs only if it is not overridden
    return true;
  }

  /// Never called with an empty batch.
  virtual void execute(Batch batch) = 0;

  Collector<Ctx> collector_;
  mutable bool passes_all_ = false;
};

/// One reactive system over several contexts. Its entities are variants: use std::visit.
template <class... Contexts>
class MultiReactiveSystem : public System {
 public:
  using Entity = std::variant<typename Contexts::Entity...>;
  using Batch = std::span<const Entity>;

  /// A context and its triggers, written `{game, {added<Expired>()}}`.
  template <class Ctx>
  struct Source {
    Ctx& context;
    std::vector<typename Ctx::Trigger> triggers;
  };

  explicit MultiReactiveSystem(const Source<Contexts>&... sources) : collectors_(sources...) {}

  void execute() final {
    batch_.clear();
    gather<0>();
  }

  void activate() final {
    std::apply([](auto&... each) { (each.activate(), ...); }, collectors_);
  }
  void deactivate() final {
    std::apply([](auto&... each) { (each.deactivate(), ...); }, collectors_);
  }
  void clear() final {
    std::apply([](auto&... each) { (each.clear(), ...); }, collectors_);
  }

 private:
  template <class Ctx>
  struct SourceCollector : Collector<Ctx> {
    explicit SourceCollector(const Source<Ctx>& source) : Collector<Ctx>(source.context, source.triggers) {}
  };

  [[nodiscard]] virtual bool filter(const Entity& /*entity*/) const { return true; }

  /// The entities of the first context, then those of the second, and so on.
  virtual void execute(Batch batch) = 0;

  // Nested, so that every context's entities stay retained until the batch is done.
  template <std::size_t At>
  void gather() {
    if constexpr (At == sizeof...(Contexts)) {
      if (!batch_.empty()) execute(Batch(batch_));
    } else {
      bool continued = false;
      const auto wrap = [](auto entity) { return Entity(std::in_place_index<At>, entity); };
      std::get<At>(collectors_)
          .drain([&](auto entity) { return filter(wrap(entity)); },
                 [&](auto entities) {
                   for (const auto entity : entities) batch_.push_back(wrap(entity));
                   continued = true;
                   this->template gather<At + 1>();
                 });
      if (!continued) gather<At + 1>();
    }
  }

  std::tuple<SourceCollector<Contexts>...> collectors_;
  std::vector<Entity> batch_;
};

}  // namespace tickflock::ecs
