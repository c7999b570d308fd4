#pragma once

#include <algorithm>
#include <string>

#include "teams.hpp"

// Who is in the room, and on which side.
namespace arena {

inline bool is_blank(const std::string& name) { return name.find_first_not_of(' ') == std::string::npos; }

inline std::string why_not_a_name(const std::string& name) {
  const bool has_control = std::ranges::any_of(name, [](unsigned char byte) { return byte < ' '; });
  return has_control ? "a name cannot have a line break or a tab" : "";
}

/// Applies joins, leaves, lost links, and what players choose: a name, a team, and whether they are ready.
class PlayerSystem final : public ecs::ReactiveSystem<Input> {
 public:
  explicit PlayerSystem(const Arena& arena) : ReactiveSystem(arena.world.input, ecs::added<Sender>()), arena_(arena) {}

 private:
  void execute(Batch inputs) override {
    for (const Entity input : inputs) {
      if (input.has<tickflock::PlayerJoined>()) join(input);
      const Game::Entity fighter = arena_.fighter_of(input);
      if (!fighter) continue;
      if (input.has<tickflock::PlayerDropped>()) fighter.patch<Member>([](Member& member) { member.away = true; });
      if (input.has<tickflock::PlayerResumed>()) fighter.patch<Member>([](Member& member) { member.away = false; });
      if (input.has<Ready>()) fighter.patch<Member>([](Member& member) { member.ready = true; });
      if (input.has<Rename>()) rename(input, fighter);
      if (input.has<ChangeTeam>()) change_team(input, fighter);
      if (input.has<tickflock::PlayerLeft>()) fighter.destroy();
    }
  }

  void join(Entity input) const {
    const PlayerId player = input.get<Sender>().player;
    const auto& joined = input.get<tickflock::PlayerJoined>();
    const std::string& name = input.get<Profile>().name;
    // Without tokens there are no accounts, so a name stands in for one.
    std::string account = is_blank(name) ? "" : "name:" + name;
    if (!joined.account.empty()) account = "account:" + joined.account;
    const Side side = side_for(joined.party);
    const Game::Entity fighter =
        arena_.world.game.create(Owner{player}, Fighter{is_blank(name) ? "Player " + std::to_string(player) : name},
                                 Member{account, joined.party}, Score{}, Comeback{});
    put_in_team(arena_.world, fighter, side);
  }

  /// That of their party while it has a place, or else the smaller.
  [[nodiscard]] Side side_for(std::uint64_t party) const {
    for (const Game::Entity other : members_) {
      const Side side = other.get<Team>().side;
      if (party != 0 && other.get<Member>().party == party && has_place(side)) return side;
    }
    return teams_.find(Side::Blue).size() < teams_.find(Side::Red).size() ? Side::Blue : Side::Red;
  }

  [[nodiscard]] bool has_place(Side side) const {
    const Game& game = arena_.world.game;
    return !game.has<Match>() || teams_.find(side).size() < game.get<Match>().seats / 2U;
  }

  void change_team(Entity command, Game::Entity fighter) const {
    World& world = arena_.world;
    const Side wanted = other_than(fighter.get<Team>().side);
    if (!world.game.has<Match>() || world.game.get<Match>().phase != Phase::Waiting) {
      world.refuse(command, "teams are chosen before a match");
    } else if (!has_place(wanted)) {
      world.refuse(command, "the other team is full");
    } else {
      put_in_team(world, fighter, wanted);
    }
  }

  void rename(Entity command, Game::Entity fighter) const {
    const std::string& name = command.get<Rename>().name;
    if (const std::string why = is_blank(name) ? "a name cannot be empty" : why_not_a_name(name); !why.empty()) {
      arena_.world.refuse(command, why);
    } else {
      fighter.replace(Fighter{name});
    }
  }

  const Arena& arena_;
  ecs::Index<Game, &Team::side> teams_{arena_.world.game};
  Game::Group members_ = arena_.world.game.group<Member, Team>();
};

}  // namespace arena
