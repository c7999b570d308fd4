// The rules that a client runs too, to predict its own player. Keep their state in components marked (predict).
#include <algorithm>
#include <cmath>

#include "game.hpp"

namespace starter {
namespace {

/// In units a second.
constexpr float speed = 8;

/// Runs each player as their controls say. Every player has one Input entity with Controls in each tick.
class RunSystem final : public tickflock::ecs::ReactiveSystem<Input> {
 public:
  explicit RunSystem(World& world) : ReactiveSystem(world.input, tickflock::ecs::added<Controls>()), world_(world) {}

 private:
  void execute(Batch inputs) override {
    if (!world_.game.has<Field>()) return;  // a client may not have been sent it yet
    for (const Entity input : inputs) {
      const Game::Entity player = players_.find(input.get<tickflock::Sender>().player);
      if (player) run(player, input.get<Controls>());
    }
  }

  void run(Game::Entity player, Controls controls) const {
    // A client may send any direction, so a long one is cut to full speed.
    const float length = std::sqrt((controls.x * controls.x) + (controls.y * controls.y));
    const float step = speed * world_.dt() / std::max(1.0F, length);
    const float edge = world_.game.get<Field>().side / 2;
    const Position from = player.get<Position>();
    player.replace(Position{std::clamp(from.x + (controls.x * step), -edge, edge),
                            std::clamp(from.y + (controls.y * step), -edge, edge)});
  }

  World& world_;
  tickflock::ecs::PrimaryIndex<Game, &Owner::player> players_{world_.game};
};

}  // namespace

void add_shared_systems(World& world) { world.systems.add<RunSystem>(world); }

}  // namespace starter
