#pragma once

#include <map>
#include <tickflock/client.hpp>

#include "tests/support/bank_game.hpp"

namespace bank {

/// Plays through a client, and notes the first thing that it is shown which contradicts what it was shown before.
class Customer {
 public:
  explicit Customer(tickflock::Client& client) : client_(client) {
    const auto look = [this](tickflock::Replica::Entity entity) { audit(entity); };
    subscriptions_.push_back(client.replica().on_add(look));
    subscriptions_.push_back(client.replica().on_change([look](auto entity, auto) { look(entity); }));
    subscriptions_.push_back(client.on_event<Receipt>([this](const Receipt& receipt) {
      expect(receipt.number == ++receipts_, "a receipt is missing or came twice");
      expect_same(luck_, receipt.number, receipt.luck, "a receipt tells of another payment than the account");
    }));
    subscriptions_.push_back(client.on_event<Bell>([this](const Bell& bell) {
      expect(!last_bell_ || bell.number == *last_bell_ + 1, "a bell is missing or rang twice");
      last_bell_ = bell.number;
    }));
  }

  /// It does nothing until it has been welcomed.
  void pay() {
    if (client_.welcome().player != 0) client_.send(Pay{++sent_});
  }

  /// Call it often.
  [[nodiscard]] const std::string& problem() {
    // A client soon gives up on a server that has never answered, which has then promised it nothing.
    const bool was_never_welcomed =
        client_.state() == tickflock::Client::State::closed && client_.welcome().player == 0;
    if (was_never_welcomed && client_.goodbye().reason == tickflock::Reason::unreachable) client_.join_anew();
    expect(client_.state() != tickflock::Client::State::closed, "its session ended: " + client_.goodbye().text);
    expect(client_.stats().commands_lost == 0, "a confirmed command was lost");
    const tickflock::PlayerId player = client_.welcome().player;
    expect(player_ == 0 || player == player_, "it became another player");
    player_ = player;
    expect(client_.replica().tick() >= std::exchange(last_tick_, client_.replica().tick()), "the tick went back");
    return problem_;
  }

  /// It has seen the end of all that it began.
  [[nodiscard]] bool is_served() const {
    return account_.player != 0 && account_.paid == sent_ && receipts_ == sent_ &&
           account_.charged == sent_ / payments_per_charge;
  }

  [[nodiscard]] const Account& account() const { return account_; }

 private:
  void audit(tickflock::Replica::Entity entity) {
    if (entity.has<Vault>()) {
      const Vault vault = entity.get<Vault>();
      expect(vault.coins >= std::exchange(coins_, vault.coins), "the vault went back");
      expect_same(distance_, vault.coins, vault.distance, "the vault has other coins than it had");
    }
    if (!entity.has<Account>() || entity.get<Account>().player != client_.welcome().player) return;
    const Account before = std::exchange(account_, entity.get<Account>());
    expect(account_.faults == 0 && account_.paid <= sent_, "a payment was skipped or made twice");
    expect(account_.paid >= before.paid && account_.charged >= before.charged, "the account went back");
    expect(account_.charged <= account_.paid / payments_per_charge, "a charge ended twice");
    expect_same(luck_, account_.paid, account_.luck, "a payment had another effect than it had");
    expect_same(tokens_, account_.charged, account_.tokens, "a charge had another answer than it had");
  }

  void expect(bool holds, const std::string& otherwise) {
    if (!holds && problem_.empty()) problem_ = otherwise;
  }

  template <class Value>
  void expect_same(std::map<std::uint32_t, Value>& seen, std::uint32_t count, Value value, const char* otherwise) {
    expect(seen.try_emplace(count, value).first->second == value, otherwise);
  }

  tickflock::Client& client_;
  std::vector<ecs::Subscription> subscriptions_;
  std::string problem_;
  tickflock::PlayerId player_ = 0;
  tickflock::Tick last_tick_ = 0;
  std::uint32_t sent_ = 0, receipts_ = 0, coins_ = 0;
  std::optional<std::uint64_t> last_bell_;
  Account account_;
  /// By the number of payments, charges and coins.
  std::map<std::uint32_t, std::uint64_t> luck_, tokens_;
  std::map<std::uint32_t, double> distance_;
};

}  // namespace bank
