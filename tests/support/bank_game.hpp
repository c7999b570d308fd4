#pragma once

#include <algorithm>
#include <bank.hpp>
#include <string>
#include <tickflock/world.hpp>

// tests/golden/format-2/bank.save is run again with these rules, so they must stay as they are.
namespace bank {

namespace ecs = tickflock::ecs;
using World = tickflock::World<Types>;

/// Every this many payments start a job.
constexpr std::uint32_t payments_per_charge = 7;

class TellerSystem final : public ecs::ReactiveSystem<Input> {
 public:
  explicit TellerSystem(World& world) : ReactiveSystem(world.input, ecs::added<tickflock::Sender>()), world_(world) {}

 private:
  void execute(Batch inputs) override {
    for (const Entity input : inputs) {
      const tickflock::PlayerId player = input.get<tickflock::Sender>().player;
      if (input.has<tickflock::PlayerJoined>()) open_account(player);
      const Game::Entity account = accounts_.find(player);
      if (!account) continue;
      if (input.has<Pay>()) pay(account, input.get<Pay>().number);
      if (input.has<tickflock::JobEnded>()) settle(account, input.try_get<Charged>());
      if (input.has<tickflock::PlayerLeft>()) account.destroy();
    }
  }

  void open_account(tickflock::PlayerId player) {
    world_.game.create(Account{player});
    world_.join_group(player, player % 2);
    world_.set_listing({{"newest", std::to_string(player)}});
  }

  void pay(Game::Entity entity, std::uint32_t number) {
    Account account = entity.get<Account>();
    account.faults += number != ++account.paid ? 1 : 0;
    account.luck += world_.random()();
    entity.replace(account);
    world_.send(account.player, Receipt{number, account.luck});
    const Game::Entity coin = world_.game.create(Coin{static_cast<float>(world_.random().between(-8, 0)), 0},
                                                 Memo{{"payment", std::to_string(number)}});
    world_.show<Memo>(coin, tickflock::Viewers::group(account.player % 2));
    if (number % payments_per_charge == 0) world_.start_job(Charge{account.player, number}, account.player);
  }

  static void settle(Game::Entity entity, const Charged* answer) {
    entity.patch<Account>([&](Account& account) {
      ++account.charged;
      account.tokens += answer != nullptr ? answer->token : 0;
    });
  }

  World& world_;
  ecs::PrimaryIndex<Game, &Account::player> accounts_{world_.game};
};

/// It runs before coins are destroyed, so between two ticks it holds on to them and to their last values.
class VaultSystem final : public ecs::ReactiveSystem<Game> {
 public:
  explicit VaultSystem(Game& game) : ReactiveSystem(game, ecs::removed<Coin>()), game_(game) {}

  void initialize() override { game_.set(Vault{}); }

 private:
  [[nodiscard]] bool filter(Entity coin) const override {
    return !coin.alive() && coin.last_removed<Coin>() != nullptr;
  }

  void execute(Batch coins) override {
    Vault vault = game_.get<Vault>();
    for (const Entity coin : coins) vault = {vault.coins + 1, vault.distance + coin.last_removed<Coin>()->x};
    game_.set(vault);
  }

  Game& game_;
};

class RollSystem final : public ecs::System {
 public:
  explicit RollSystem(World& world) : world_(world), bell_ticks_(std::max(1U, world.options<Terms>().bell_ticks)) {}

  void execute() override {
    for (const Game::Entity coin : world_.game.group<Coin>()) {
      const float x = coin.get<Coin>().x + 0.5F;
      coin.replace(Coin{x, 0}).set<Shiny>(world_.random().chance(0.5));
      if (x > 2) coin.destroy();
    }
    if (world_.tick() % bell_ticks_ == 0) world_.broadcast(Bell{world_.tick() / bell_ticks_});
  }

 private:
  World& world_;
  std::uint32_t bell_ticks_;
};

inline void set_up(World& world) {
  world.input_systems.add<TellerSystem>(world);
  world.systems.add<VaultSystem>(world.game);
  world.systems.add<RollSystem>(world);
}

}  // namespace bank
