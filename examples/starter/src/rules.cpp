// The rules that only the server runs. Whatever they create, replace or destroy reaches the clients by itself.
#include <cmath>

#include "game.hpp"

namespace starter {
namespace {

constexpr float field_side = 24, reach = 0.8F;
constexpr unsigned coin_count = 12;

Position anywhere(World& world) {
  const auto coordinate = [&] { return static_cast<float>(world.random().between(-0.5, 0.5)) * field_side; };
  return {coordinate(), coordinate()};
}

/// Gives each player an entity, for as long as they are in the room.
class PlayerSystem final : public tickflock::ecs::ReactiveSystem<Input> {
 public:
  explicit PlayerSystem(World& world)
      : ReactiveSystem(world.input, tickflock::ecs::added<tickflock::PlayerJoined>(),
                       tickflock::ecs::added<tickflock::PlayerLeft>()),
        world_(world) {}

 private:
  void execute(Batch inputs) override {
    for (const Entity input : inputs) {
      const tickflock::PlayerId id = input.get<tickflock::Sender>().player;
      if (input.has<tickflock::PlayerJoined>()) world_.game.create(Owner{id}, anywhere(world_), Score{});
      if (input.has<tickflock::PlayerLeft>()) destroy_entities_of(id);
    }
  }

  void destroy_entities_of(tickflock::PlayerId id) const {
    for (const Game::Entity entity : world_.game.group<Owner>()) {
      if (entity.get<Owner>().player == id) entity.destroy();
    }
  }

  World& world_;
};

/// Keeps the field full of coins, and gives each player those that they touch.
class CoinSystem final : public tickflock::ecs::System {
 public:
  explicit CoinSystem(World& world) : world_(world) {}

  // Not in initialize(), whose entities a save replaces. This way a change to the numbers above shows at once.
  void execute() override {
    if (!world_.game.has<Field>() || world_.game.get<Field>().side != field_side) world_.game.set(Field{field_side});
    while (coins_.size() < coin_count) world_.game.create(Coin{}, anywhere(world_));
    for (const Game::Entity player : players_) collect(player);
  }

 private:
  void collect(Game::Entity player) const {
    const Position here = player.get<Position>();
    for (const Game::Entity coin : coins_) {
      const Position there = coin.get<Position>();
      if (std::abs(there.x - here.x) > reach || std::abs(there.y - here.y) > reach) continue;
      player.replace(Score{player.get<Score>().coins + 1});
      world_.broadcast(CoinTaken{there.x, there.y});
      coin.destroy();
    }
  }

  World& world_;
  Game::Group players_ = world_.game.group<Score, Position>();
  Game::Group coins_ = world_.game.group<Coin, Position>();
};

}  // namespace

void set_up(World& world) {
  world.input_systems.add<PlayerSystem>(world);
  add_shared_systems(world);
  world.systems.add<CoinSystem>(world);
}

}  // namespace starter
