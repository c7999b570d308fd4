#pragma once

#include "lives.hpp"

// What fighters pick up, carry and use.
namespace arena {

constexpr std::size_t inventory_size = 4;
constexpr int medkit_health = 50;
constexpr float pickup_seconds = 12, flare_seconds = 5;

/// Puts a pickup into the inventory of a fighter who touches it and has room.
class PickupSystem final : public ecs::System {
 public:
  explicit PickupSystem(const Arena& arena) : arena_(arena) {}

  void execute() override {
    for (const Game::Entity pickup : pickups_) {
      for (const Game::Entity fighter : living_) {
        const bool touches = length(vec(fighter.get<Position>()) - vec(pickup.get<Position>())) < 2 * radius;
        if (!touches || fighter.get<Inventory>().items.size() == inventory_size) continue;
        Inventory inventory = fighter.get<Inventory>();
        inventory.items.push_back(pickup.get<Pickup>().item);
        fighter.replace(std::move(inventory));
        pickup.remove<Pickup>().add(Comeback{arena_.world.tick() + arena_.ticks_in(pickup_seconds)});
        break;
      }
    }
  }

 private:
  const Arena& arena_;
  Game::Group pickups_ = arena_.world.game.group<Pickup>(), living_ = arena_.world.game.group<Weapons>();
};

class UseSystem final : public ecs::ReactiveSystem<Input> {
 public:
  explicit UseSystem(const Arena& arena) : ReactiveSystem(arena.world.input, ecs::added<Use>()), arena_(arena) {}

 private:
  bool filter(Entity command) const override { return is_alive(arena_.fighter_of(command)); }

  void execute(Batch commands) override {
    for (const Entity command : commands) {
      const Game::Entity fighter = arena_.fighter_of(command);
      Inventory inventory = fighter.get<Inventory>();
      const auto item = std::ranges::find(inventory.items, command.get<Use>().item);
      if (item == inventory.items.end()) {
        arena_.world.refuse(command, "you do not have that");
      } else if (*item == Item::Medkit && fighter.get<Health>().points == full_health) {
        arena_.world.refuse(command, "you are not hurt");
      } else {
        apply(*item, fighter);
        inventory.items.erase(item);
        fighter.replace(std::move(inventory));
      }
    }
  }

  void apply(Item item, Game::Entity fighter) const {
    const int healed = std::min<int>(fighter.get<Health>().points + medkit_health, full_health);
    if (item == Item::Medkit) fighter.replace(Health{static_cast<std::uint8_t>(healed)});
    if (item == Item::Flare) fighter.replace(Flare{arena_.world.tick() + arena_.ticks_in(flare_seconds)});
  }

  const Arena& arena_;
};

class FlareSystem final : public ecs::System {
 public:
  explicit FlareSystem(World& world) : world_(world) {}

  void execute() override {
    for (const Game::Entity fighter : burning_) {
      if (fighter.get<Flare>().until <= world_.tick()) fighter.remove<Flare>();
    }
  }

 private:
  World& world_;
  Game::Group burning_ = world_.game.group<Flare>();
};

}  // namespace arena
