#pragma once

#include <string>

#include "../shared.hpp"
#include "map.hpp"

// How fighters come and go, and get their health back.
namespace arena {

constexpr std::uint8_t full_health = 100, medkit_health = 50;
constexpr float respawn_seconds = 2, medkit_seconds = 12;

/// Applies joins, new names and leaves.
class PlayerSystem final : public ecs::ReactiveSystem<Input> {
 public:
  explicit PlayerSystem(const Arena& arena) : ReactiveSystem(arena.world.input, ecs::added<Sender>()), arena_(arena) {}

 private:
  void execute(Batch inputs) override {
    for (const Entity input : inputs) {
      const PlayerId player = input.get<Sender>().player;
      if (input.has<tickflock::PlayerJoined>())
        arena_.world.game.create(Owner{player}, Fighter{"Player " + std::to_string(player)}, Score{}, Comeback{});
      if (input.has<Rename>()) rename(input);
      if (input.has<tickflock::PlayerLeft>()) arena_.fighter_of(input).destroy();
    }
  }

  void rename(Entity command) const {
    if (const std::string& name = command.get<Rename>().name; name.find_first_not_of(' ') == std::string::npos) {
      arena_.world.refuse(command, "a name cannot be empty");
    } else {
      arena_.fighter_of(command).replace(Fighter{name});
    }
  }

  const Arena& arena_;
};

/// Lays out the map, and brings fighters and medkits into it when their time comes.
class SpawnSystem final : public ecs::System {
 public:
  explicit SpawnSystem(World& world) : world_(world) {}

  void initialize() override {
    for (const Wall& wall : map_walls()) world_.game.create(wall);
    for (const Vec point : medkit_points) world_.game.create(Medkit{}, as<Position>(point));
  }

  void execute() override {
    for (const Game::Entity entity : waiting_) {
      if (entity.get<Comeback>().tick > world_.tick()) continue;
      entity.remove<Comeback>();
      if (entity.has<Fighter>()) {
        spawn(entity);
      } else {
        entity.add(Medkit{});
      }
    }
  }

 private:
  void spawn(Game::Entity fighter) {
    const Vec safest = std::ranges::max(spawn_points, {}, [&](Vec point) { return room_around(point); });
    fighter.replace(as<Position>(safest)).replace(Heading{}).replace(Health{full_health});
    fighter.add(Velocity{}).add(Weapons{});
    world_.teleport(fighter);
  }

  [[nodiscard]] float room_around(Vec point) const {
    float nearest = rifle_range;
    for (const Game::Entity other : living_) nearest = std::min(nearest, length(vec(other.get<Position>()) - point));
    return nearest;
  }

  World& world_;
  Game::Group waiting_ = world_.game.group<Comeback>(), living_ = world_.game.group<Weapons>();
};

/// Gives a medkit to a wounded fighter who touches it.
class MedkitSystem final : public ecs::System {
 public:
  explicit MedkitSystem(const Arena& arena) : arena_(arena) {}

  void execute() override {
    for (const Game::Entity medkit : medkits_) {
      for (const Game::Entity fighter : living_) {
        const int health = fighter.get<Health>().points;
        const bool touches = length(vec(fighter.get<Position>()) - vec(medkit.get<Position>())) < 2 * radius;
        if (!touches || health == full_health) continue;
        fighter.replace(Health{static_cast<std::uint8_t>(std::min<int>(health + medkit_health, full_health))});
        medkit.remove<Medkit>().add(Comeback{arena_.world.tick() + arena_.ticks_in(medkit_seconds)});
        break;
      }
    }
  }

 private:
  const Arena& arena_;
  Game::Group medkits_ = arena_.world.game.group<Medkit>(), living_ = arena_.world.game.group<Weapons>();
};

}  // namespace arena
