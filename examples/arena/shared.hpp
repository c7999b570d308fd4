#pragma once

#include <cstdint>
#include <tickflock/world.hpp>
#include <vector>

#include "geometry.hpp"

// The rules that run both on the server and in each player's client.
namespace arena {

namespace ecs = tickflock::ecs;
using World = tickflock::World<Types>;
using tickflock::PlayerId, tickflock::Sender, tickflock::Viewers;

// In units and seconds.
constexpr float run_speed = 9, acceleration = 80, rocket_speed = 20, rifle_range = 60;
constexpr float rifle_reload = 0.2F, rocket_reload = 1.2F;

/// What several systems look up.
class Arena {
 public:
  explicit Arena(World& own_world) : world(own_world) {}

  /// Of the player who sent this Input entity. None if they have left.
  [[nodiscard]] Game::Entity fighter_of(Input::Entity input) const { return fighter_of(input.get<Sender>().player); }
  [[nodiscard]] Game::Entity fighter_of(PlayerId player) const {
    for (const Game::Entity entity : owned_.find(player)) {
      if (!entity.has<Rocket>()) return entity;
    }
    return {};
  }

  [[nodiscard]] std::vector<Wall> walls() const {
    std::vector<Wall> all;
    all.reserve(walls_.size());
    for (const Game::Entity entity : walls_) all.push_back(entity.get<Wall>());
    return all;
  }

  [[nodiscard]] std::uint16_t ticks_in(float seconds) const {
    return static_cast<std::uint16_t>(std::lround(seconds / world.dt()));
  }

  void explode(Game::Entity rocket) const {
    const Position at = rocket.get<Position>();
    world.game.create(Explosion{rocket.get<Owner>().player, at.x, at.y});
    rocket.destroy();
  }

  World& world;

 private:
  ecs::Index<Game, &Owner::player> owned_{world.game};
  Game::Group walls_ = world.game.group<Wall>();
};

inline bool is_alive(Game::Entity fighter) { return fighter && fighter.has<Weapons>(); }

/// Runs each living fighter as its player's controls say.
class RunSystem final : public ecs::ReactiveSystem<Input> {
 public:
  explicit RunSystem(const Arena& arena) : ReactiveSystem(arena.world.input, ecs::added<Controls>()), arena_(arena) {}

 private:
  void execute(Batch inputs) override {
    const std::vector<Wall> walls = arena_.walls();
    for (const Entity input : inputs) {
      const Game::Entity fighter = arena_.fighter_of(input);
      if (is_alive(fighter)) run(fighter, input.get<Controls>(), walls);
    }
  }

  void run(Game::Entity fighter, const Controls& controls, std::span<const Wall> walls) const {
    const float dt = arena_.world.dt();
    const Vec wanted = no_longer_than(1, vec(controls)) * run_speed;
    Vec velocity = vec(fighter.get<Velocity>());
    velocity = velocity + no_longer_than(acceleration * dt, wanted - velocity);

    // One axis at a time, so that it slides along a wall.
    Vec at = vec(fighter.get<Position>());
    for (const Vec step : {Vec{velocity.x * dt, 0}, Vec{0, velocity.y * dt}})
      at = at + (step * free_share(walls, at, step, radius));
    fighter.replace(as<Position>(at)).replace(as<Velocity>(velocity));
  }

  const Arena& arena_;
};

/// Aims, reloads and fires. Whom a bullet hits is for the server to say.
class WeaponSystem final : public ecs::ReactiveSystem<Input> {
 public:
  explicit WeaponSystem(const Arena& arena)
      : ReactiveSystem(arena.world.input, ecs::added<Controls>()), arena_(arena) {}

 private:
  void execute(Batch inputs) override {
    for (const Entity input : inputs) {
      const Game::Entity fighter = arena_.fighter_of(input);
      if (is_alive(fighter)) use_weapons(fighter, input.get<Controls>());
    }
  }

  void use_weapons(Game::Entity fighter, const Controls& controls) const {
    const Vec from = vec(fighter.get<Position>());
    const float heading = degrees_of(Vec{controls.aim_x, controls.aim_y} - from);
    Weapons weapons = fighter.get<Weapons>();
    if (fires(controls.rifle, weapons.rifle, rifle_reload)) fire_rifle(fighter, from, direction_of(heading));
    if (fires(controls.rocket, weapons.rocket, rocket_reload)) {
      const Game::Entity rocket =
          arena_.world.game.create(Rocket{}, Owner{fighter.get<Owner>()}, as<Position>(from), Heading{heading},
                                   as<Velocity>(direction_of(heading) * rocket_speed));
      arena_.world.show(rocket, arena_.world.viewers_of(fighter));
    }
    fighter.replace(weapons).replace(Heading{heading});
  }

  bool fires(bool trigger, std::uint16_t& ticks_to_load, float reload) const {
    if (ticks_to_load > 0) --ticks_to_load;
    if (!trigger || ticks_to_load > 0) return false;
    ticks_to_load = arena_.ticks_in(reload);
    return true;
  }

  void fire_rifle(Game::Entity fighter, Vec from, Vec direction) const {
    const PlayerId player = fighter.get<Owner>().player;
    const float reach = rifle_range * free_share(arena_.walls(), from, direction * rifle_range);
    const Vec to = from + (direction * reach);
    arena_.world.effect(player, Shot{player, from.x, from.y, to.x, to.y}, arena_.world.viewers_of(fighter));
    fighter.replace(Bullet{direction.x, direction.y, reach});
  }

  const Arena& arena_;
};

/// Flies rockets until they meet a wall.
class RocketSystem final : public ecs::System {
 public:
  explicit RocketSystem(const Arena& arena) : arena_(arena) {}

  void execute() override {
    const std::vector<Wall> walls = arena_.walls();
    rockets_.each<Position, Velocity>([&](Game::Entity rocket, Position from, Velocity velocity) {
      const Vec step = vec(velocity) * arena_.world.dt();
      const float share = free_share(walls, vec(from), step, nose_length);
      rocket.replace(as<Position>(vec(from) + (step * share)));
      if (share == 1) return;
      arena_.world.effect(rocket.get<Owner>().player, as<Blast>(vec(rocket.get<Position>())),
                          arena_.world.viewers_of(rocket));
      arena_.explode(rocket);
    });
  }

 private:
  static constexpr float nose_length = 0.125F;

  const Arena& arena_;
  Game::Group rockets_ = arena_.world.game.group<Rocket, Position, Velocity>();
};

class SharedFeature final : public ecs::Feature {
 public:
  explicit SharedFeature(World& world) : Feature("Shared"), arena(world) {
    add<RunSystem>(arena);
    add<WeaponSystem>(arena);
    add<RocketSystem>(arena);
  }

  const Arena arena;
};

/// All that a client needs to predict.
inline void add_shared_systems(World& world) { world.systems.add<SharedFeature>(world); }

}  // namespace arena
