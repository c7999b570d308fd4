#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <pickups.hpp>
#include <string>
#include <tickflock/world.hpp>

namespace pickups {

namespace ecs = tickflock::ecs;
using World = tickflock::World<Types>;
using tickflock::PlayerJoined, tickflock::PlayerLeft, tickflock::Sender;

struct Settings {
  std::uint32_t pickups = 30, goal = 20;
};

inline Kind any_kind(World& world) { return static_cast<Kind>(world.random().below(3)); }

inline Position anywhere(World& world) {
  const auto coordinate = [&] { return static_cast<float>(world.random().between(-0.5, 0.5)) * world.size(); };
  return {coordinate(), coordinate()};
}

/// Applies joins, commands and leaves, in the order that they arrived.
class PlayerSystem final : public ecs::ReactiveSystem<Input> {
 public:
  explicit PlayerSystem(World& world) : ReactiveSystem(world.input, ecs::added<Sender>()), world_(world) {}

 private:
  static constexpr float speed = 8;

  void execute(Batch inputs) override {
    for (const Entity input : inputs) {
      const tickflock::PlayerId id = input.get<Sender>().player;
      if (input.has<PlayerJoined>()) {
        const Position start = anywhere(world_);
        world_.game.create(Player{id}, Name{"Player " + std::to_string(id)}, start, Score{}, Lucky{any_kind(world_)});
      }
      const Game::Entity player = players_.find(id);
      if (input.has<Steer>()) {
        const auto [x, y] = input.get<Steer>();
        const float scale = speed / std::max(1.0F, std::sqrt((x * x) + (y * y)));
        player.replace(Velocity{x * scale, y * scale});
      }
      if (input.has<Rename>()) rename(player, input);
      if (input.has<PlayerLeft>()) player.destroy();
    }
  }

  void rename(Game::Entity player, Entity command) {
    if (const std::string& text = command.get<Rename>().text; text.empty()) {
      world_.refuse(command, "a name cannot be empty");
    } else {
      player.replace(Name{text});
    }
  }

  World& world_;
  ecs::PrimaryIndex<Game, &Player::id> players_{world_.game};
};

/// Moves players, and gives them what they touch.
class MoveSystem final : public ecs::System {
 public:
  explicit MoveSystem(World& world) : world_(world) {}

  void execute() override {
    const float edge = world_.size() / 2;
    moving_.each<Position, Velocity>([&](Game::Entity player, Position from, Velocity velocity) {
      player.replace(Position{std::clamp(from.x + (velocity.x * world_.dt()), -edge, edge),
                              std::clamp(from.y + (velocity.y * world_.dt()), -edge, edge)});
      collect(player);
    });
  }

 private:
  void collect(Game::Entity player) {
    const Position here = player.get<Position>();
    pickups_.each<Position, Pickup>([&](Game::Entity entity, Position at, Pickup pickup) {
      if (std::abs(at.x - here.x) > 1 || std::abs(at.y - here.y) > 1) return;
      player.replace(Score{player.get<Score>().points + (pickup.kind == player.get<Lucky>().kind ? 3U : 1U)});
      entity.destroy();
      world_.game.create(Respawn{world_.tick() + (tickflock::Tick{2} * world_.tick_rate())});
    });
  }

  World& world_;
  Game::Group moving_ = world_.game.group<Position, Velocity>(), pickups_ = world_.game.group<Position, Pickup>();
};

/// Lays out the pickups, and brings each back somewhere else when its time comes.
class RespawnSystem final : public ecs::System {
 public:
  RespawnSystem(World& world, std::uint32_t count) : world_(world), count_(count) {}

  void initialize() override {
    for (std::uint32_t made = 0; made < count_; ++made) world_.game.create(Respawn{});
  }

  void execute() override {
    for (const Game::Entity entity : waiting_) {
      if (entity.get<Respawn>().tick > world_.tick()) continue;
      entity.remove<Respawn>().add(anywhere(world_)).add(Pickup{any_kind(world_)});
    }
  }

 private:
  World& world_;
  std::uint32_t count_;
  Game::Group waiting_ = world_.game.group<Respawn>();
};

/// Runs only for players whose score has changed.
class RoundSystem final : public ecs::ReactiveSystem<Game> {
 public:
  RoundSystem(World& world, std::uint32_t goal)
      : ReactiveSystem(world.game, ecs::added<Score>()), world_(world), goal_(goal) {}

  void initialize() override { world_.game.set(Round{1}); }

 private:
  [[nodiscard]] bool filter(Entity player) const override {
    return player.has<Score>() && player.get<Score>().points >= goal_;
  }

  void execute(Batch leaders) override {
    const Entity winner = *leaders.begin();
    const std::uint32_t round = world_.game.get<Round>().number;
    world_.broadcast(RoundWon{round, winner.id(), winner.get<Name>().text});
    world_.game.set(Round{round + 1});
    for (const Entity player : world_.game.group<Score>()) player.replace(Score{}).replace(Lucky{any_kind(world_)});
  }

  World& world_;
  std::uint32_t goal_;
};

inline void set_up(World& world, const Settings& settings) {
  world.input_systems.add<PlayerSystem>(world);
  world.systems.add<MoveSystem>(world);
  world.systems.add<RespawnSystem>(world, settings.pickups);
  world.systems.add<RoundSystem>(world, settings.goal);
}

}  // namespace pickups
