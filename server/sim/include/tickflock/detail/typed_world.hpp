#pragma once

#include <functional>
#include <memory>
#include <tickflock/detail/imaging.hpp>
#include <tickflock/detail/replication_systems.hpp>
#include <tickflock/world.hpp>
#include <utility>

namespace tickflock::detail {

template <class Types>
class TypedWorld final : public AnyWorld {
 public:
  using Game = typename Types::Game;

  TypedWorld(Stage& stage, const std::function<void(World<Types>&)>& set_up)
      : world_(stage), replication_(world_.game, Types::schema(), stage) {
    set_up(world_);
    world_.systems.template add<ecs::CleanupSystem<Game>>(world_.game);
  }

  ecs::Feature& systems() override { return world_.systems; }
  ecs::Feature& replication() override { return replication_; }
  [[nodiscard]] std::size_t entity_count() const override { return world_.game.size(); }
  void checksums(std::span<ChecksumRequest> requests, bool on_lines) override {
    const Stage& stage = StageAccess::of(world_);
    compute_checksums(world_.game, Types::schema(), stage.sight, on_lines ? stage.lines.get() : nullptr, requests);
  }

  [[nodiscard]] Imager imager() override {
    return {ecs::detail::Access::core(world_.game), components_, Types::schema().types().size(), mirrors_};
  }
  void load(const WorldImage& image) override { load_image<Types>(world_.game, mirrors_, image); }

  [[nodiscard]] std::vector<ContextInfo> contexts() const override {
    return describe_contexts(ecs::detail::Access::core(world_.game), ecs::detail::Access::core(world_.input));
  }

  void each_entity(const std::function<bool(ecs::EntityId)>& visit) override {
    for (const auto entity : world_.game.entities()) {
      if (!visit(entity.id())) return;
    }
  }

  bool read(ecs::EntityId id, const ComponentVisitor& visit) override {
    const auto entity = world_.game.find(id);
    Game::for_each_type([&]<class C>() {
      if (entity.template has<C>()) visit(type_of<C>(), values_of(entity.template get<C>()));
    });
    return entity.alive();
  }

  void replace(ecs::EntityId id, std::size_t type, Bytes table, bool is_only_a_check) override {
    using ecs::detail::Access;
    const auto entity = world_.game.find(id);
    Game::for_each_type([&]<class C>() {
      if constexpr (!ecs::Flag<C>) {
        if (Reflect<C>::index != type || !entity.template has<C>()) return;
        C value = read_record<C>(table);
        Access::core(world_.game).check_replace(Access::handle(entity), Game::template index_of<C>(), &value);
        if (is_only_a_check) return;
        entity.replace(std::move(value));
        if constexpr (Reflect<C>::position) world_.teleport(entity);
      }
    });
  }

 private:
  World<Types> world_;
  ReplicationFeature<Game> replication_;
  std::size_t mirrors_ = world_.game.collectors().size();
  std::array<Imager::Component, Game::component_count> components_ = imaged_components<Game>();
};

template <class Types>
GameDefinition define_game(std::function<void(World<Types>&)> set_up) {
  return {&Types::schema(), [set_up = std::move(set_up)](Stage& stage) {
            return std::unique_ptr<AnyWorld>(new TypedWorld<Types>(stage, set_up));
          }};
}

}  // namespace tickflock::detail
