#pragma once

#include <string>

#include "map.hpp"
#include "teams.hpp"

// How fighters and pickups come and go.
namespace arena {

constexpr std::uint8_t full_health = 100;
constexpr float respawn_seconds = 2;

/// Applies joins, new names and leaves.
class PlayerSystem final : public ecs::ReactiveSystem<Input> {
 public:
  explicit PlayerSystem(const Arena& arena) : ReactiveSystem(arena.world.input, ecs::added<Sender>()), arena_(arena) {}

 private:
  void execute(Batch inputs) override {
    for (const Entity input : inputs) {
      if (input.has<tickflock::PlayerJoined>()) join(input.get<Sender>().player);
      if (input.has<Rename>()) rename(input);
      if (input.has<tickflock::PlayerLeft>()) arena_.fighter_of(input).destroy();
    }
  }

  /// The smaller team gets them.
  void join(PlayerId player) const {
    World& world = arena_.world;
    const Side side = teams_.find(Side::Blue).size() < teams_.find(Side::Red).size() ? Side::Blue : Side::Red;
    const Game::Entity fighter =
        world.game.create(Owner{player}, Fighter{"Player " + std::to_string(player)}, Team{side}, Score{}, Comeback{});
    world.join_group(player, group_of(side));
    world.show<Inventory>(fighter, team_of(fighter));
  }

  void rename(Entity command) const {
    if (const std::string& name = command.get<Rename>().name; name.find_first_not_of(' ') == std::string::npos) {
      arena_.world.refuse(command, "a name cannot be empty");
    } else {
      arena_.fighter_of(command).replace(Fighter{name});
    }
  }

  const Arena& arena_;
  ecs::Index<Game, &Team::side> teams_{arena_.world.game};
};

/// Lays out the map, and brings fighters and pickups into it when their time comes.
class SpawnSystem final : public ecs::System {
 public:
  explicit SpawnSystem(World& world) : world_(world) {}

  void initialize() override {
    for (const Wall& wall : map_walls()) world_.game.create(wall);
    for (const auto& [item, point] : depots) world_.game.create(Depot{item}, Pickup{item}, as<Position>(point));
  }

  void execute() override {
    for (const Game::Entity entity : waiting_) {
      if (entity.get<Comeback>().tick > world_.tick()) continue;
      entity.remove<Comeback>();
      if (entity.has<Fighter>()) {
        spawn(entity);
      } else {
        entity.add(Pickup{entity.get<Depot>().item});
      }
    }
  }

 private:
  void spawn(Game::Entity fighter) {
    const Vec safest = std::ranges::max(spawn_points, {}, [&](Vec point) { return room_around(point); });
    fighter.replace(as<Position>(safest)).replace(Heading{}).replace(Health{full_health});
    fighter.add(Velocity{}).add(Weapons{}).replace(Inventory{});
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

}  // namespace arena
