#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "movers_game.hpp"

namespace movers {

using tickflock::Sender;
using tickflock::ecs::added;
using tickflock::ecs::ReactiveSystem;
using MoversByOwner = tickflock::ecs::Index<Game, &Owner::player>;

inline float clamp_to_world(const World& world, float coordinate) {
  return std::clamp(coordinate, -world.size() / 2, world.size() / 2);
}

inline Game::Entity create_mover(World& world, float x, float y) {
  return world.game.create(Mover{}, Position{clamp_to_world(world, x), clamp_to_world(world, y)},
                           Direction{static_cast<float>(world.random().below(360))}, Sprite{"Sprite"});
}

/// Starts the world with movers that nobody owns.
class ScatterSystem final : public tickflock::ecs::System {
 public:
  ScatterSystem(World& world, std::uint32_t count) : world_(world), count_(count) {}

  void initialize() override {
    const auto anywhere = [&] { return static_cast<float>(world_.random().between(-0.5, 0.5)) * world_.size(); };
    for (std::uint32_t made = 0; made < count_; ++made) {
      const float x = anywhere();
      create_mover(world_, x, anywhere());
    }
  }

 private:
  World& world_;
  std::uint32_t count_;
};

/// A right click makes a mover.
class CreateMoverSystem final : public ReactiveSystem<Input> {
 public:
  CreateMoverSystem(World& world, std::uint32_t max_movers)
      : ReactiveSystem(world.input, added<RightMouse, MouseDown>()), world_(world), max_movers_(max_movers) {}

  [[nodiscard]] const MoversByOwner& by_owner() const { return by_owner_; }

 private:
  void execute(Batch clicks) override {
    for (const Entity click : clicks) {
      const Sender sender = click.get<Sender>();
      if (by_owner_.count(sender.player) >= max_movers_) {
        world_.refuse(click, "you have reached the limit of " + std::to_string(max_movers_) + " movers");
      } else if (!world_.refuse_if_full(click)) {
        const auto [x, y] = click.get<MouseDown>();
        create_mover(world_, x, y).add(Owner{sender.player}, Created{sender.arrival});
      }
    }
  }

  World& world_;
  std::uint32_t max_movers_;
  MoversByOwner by_owner_{world_.game};
};

/// A left click sends movers there.
class CommandMoveSystem final : public ReactiveSystem<Input> {
 public:
  CommandMoveSystem(World& world, const MoversByOwner& by_owner, Control control)
      : ReactiveSystem(world.input, added<LeftMouse, MouseDown>()),
        world_(world),
        by_owner_(by_owner),
        control_(control) {}

 private:
  struct Order {
    tickflock::PlayerId player;
    std::uint64_t arrival;
    Move target;
  };

  // A later order reaches every mover that an earlier one did, so only each player's last needs carrying out.
  void execute(Batch clicks) override {
    orders_.clear();
    for (const Entity click : clicks) {
      const Sender sender = click.get<Sender>();
      const auto [x, y] = click.get<MouseDown>();
      const bool overrules =
          !orders_.empty() && (control_ == Control::shared || orders_.back().player == sender.player);
      if (overrules) orders_.pop_back();
      orders_.push_back({sender.player, sender.arrival, {clamp_to_world(world_, x), clamp_to_world(world_, y)}});
    }
    for (const Order& order : orders_) {
      if (control_ == Control::shared) {
        carry_out(order, all_movers_);
      } else {
        carry_out(order, by_owner_.find(order.player));
      }
    }
  }

  static void carry_out(const Order& order, const auto& movers) {
    for (const Game::Entity mover : movers) {
      if (!mover.has<Created>() || mover.get<Created>().arrival < order.arrival) mover.replace(order.target);
    }
  }

  World& world_;
  const MoversByOwner& by_owner_;
  Control control_;
  Game::Group all_movers_ = world_.game.group<Mover>();
  std::vector<Order> orders_;
};

/// A player's movers go when the player does.
class RemovePlayerSystem final : public ReactiveSystem<Input> {
 public:
  RemovePlayerSystem(Input& input, const MoversByOwner& by_owner)
      : ReactiveSystem(input, added<tickflock::PlayerLeft>()), by_owner_(by_owner) {}

 private:
  void execute(Batch leaves) override {
    for (const Entity leave : leaves) {
      for (const Game::Entity mover : by_owner_.find(leave.get<Sender>().player)) mover.destroy();
    }
  }

  const MoversByOwner& by_owner_;
};

}  // namespace movers
