#pragma once

#include "map.hpp"
#include "teams.hpp"

// How fighters and pickups come and go.
namespace arena {

constexpr std::uint8_t full_health = 100;
constexpr float respawn_seconds = 2;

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
