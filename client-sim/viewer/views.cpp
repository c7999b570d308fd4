#include "client-sim/viewer/views.hpp"

namespace movers {
namespace {

using tickflock::ecs::added;
using tickflock::ecs::ReactiveSystem;
using tickflock::ecs::removed;

class AddViewSystem final : public ReactiveSystem<ClientGame> {
 public:
  AddViewSystem(ClientGame& game, Figures& figures) : ReactiveSystem(game, added<Sprite>()), figures_(figures) {}

 private:
  [[nodiscard]] bool filter(Entity entity) const override { return entity.has<Sprite>() && !entity.has<View>(); }

  void execute(Batch entities) override {
    for (const Entity entity : entities) {
      const auto figure = figures_.emplace(figures_.end());
      figure->link.link(entity);
      entity.add(View{figure});
    }
  }

  Figures& figures_;
};

/// Copies a component to the entity's figure whenever either is new or replaced.
template <class C, void (*Render)(const C&, Figure&)>
class RenderSystem final : public ReactiveSystem<ClientGame> {
 public:
  explicit RenderSystem(ClientGame& game) : ReactiveSystem(game, added<C, View>()) {}

 private:
  [[nodiscard]] bool filter(Entity entity) const override { return entity.has<C, View>(); }

  void execute(Batch entities) override {
    for (const Entity entity : entities) Render(entity.get<C>(), *entity.get<View>().figure);
  }
};

void render_sprite(const Sprite& sprite, Figure& figure) { figure.image = sprite.name; }
void render_owner(const Owner& owner, Figure& figure) { figure.owner = owner.player; }
void render_direction(const Direction& direction, Figure& figure) { figure.rotation = direction.degrees - 90; }
void render_position(const Position& position, Figure& figure) {
  figure.x = position.x;
  figure.y = position.y;
}

class RemoveViewSystem final : public ReactiveSystem<ClientGame> {
 public:
  RemoveViewSystem(ClientGame& game, Figures& figures) : ReactiveSystem(game, removed<View>()), figures_(figures) {}

 private:
  [[nodiscard]] bool filter(Entity entity) const override { return !entity.has<View>(); }

  void execute(Batch entities) override {
    for (const Entity entity : entities) figures_.erase(entity.last_removed<View>()->figure);  // which unlinks it
  }

  Figures& figures_;
};

}  // namespace

ViewFeature::ViewFeature(ClientGame& game, Figures& figures) : Feature("View") {
  add<AddViewSystem>(game, figures);
  add("RenderSpriteSystem", std::make_unique<RenderSystem<Sprite, render_sprite>>(game));
  add("RenderPositionSystem", std::make_unique<RenderSystem<Position, render_position>>(game));
  add("RenderDirectionSystem", std::make_unique<RenderSystem<Direction, render_direction>>(game));
  add("RenderOwnerSystem", std::make_unique<RenderSystem<Owner, render_owner>>(game));
  add<RemoveViewSystem>(game, figures);
}

}  // namespace movers
