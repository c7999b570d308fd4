#pragma once

#include "teams.hpp"

// The game's side of the job CountWins. database.hpp does the work.
namespace arena {

inline void count_wins(World& world, Game::Entity fighter, bool won) {
  const std::string& account = fighter.get<Member>().account;
  if (!account.empty()) world.start_job(CountWins{account, won}, fighter.get<Owner>().player);
}

/// Asks for the wins of each player who joins, and puts every answer on the scoreboard.
class WinsSystem final : public ecs::ReactiveSystem<Input> {
 public:
  explicit WinsSystem(const Arena& arena)
      : ReactiveSystem(arena.world.input, ecs::added<tickflock::PlayerJoined>(), ecs::added<tickflock::JobEnded>()),
        arena_(arena) {}

 private:
  /// An answer may come after its player has left.
  bool filter(Entity input) const override { return arena_.fighter_of(input).alive(); }

  void execute(Batch inputs) override {
    for (const Entity input : inputs) {
      const Game::Entity fighter = arena_.fighter_of(input);
      if (input.has<tickflock::PlayerJoined>()) {
        count_wins(arena_.world, fighter, false);
      } else if (input.has<Wins>()) {
        fighter.patch<Member>([&](Member& member) { member.wins = input.get<Wins>().count; });
      } else if (input.get<CountWins>().won) {
        arena_.world.send(input.get<Sender>().player, Chat{"Server", "Your win may not have been stored."});
      }
    }
  }

  const Arena& arena_;
};

}  // namespace arena
