#pragma once

#include "../shared.hpp"

// Each side is one of the engine's groups, with the same number.
namespace arena {

constexpr float chat_pause_seconds = 0.5F;

inline tickflock::GroupId group_of(Side side) { return static_cast<tickflock::GroupId>(side); }
inline Viewers team_of(Game::Entity fighter) { return Viewers::group(group_of(fighter.get<Team>().side)); }

inline Side other_than(Side side) { return side == Side::Red ? Side::Blue : Side::Red; }

inline void put_in_team(World& world, Game::Entity fighter, Side side) {
  const PlayerId player = fighter.get<Owner>().player;
  fighter.replace(Team{side});
  world.leave_group(player, group_of(other_than(side)));
  world.join_group(player, group_of(side));
  world.show<Inventory>(fighter, team_of(fighter));
}

/// False if the player has left.
inline bool is_teammate(const Arena& arena, PlayerId player, Game::Entity fighter) {
  const Game::Entity own = arena.fighter_of(player);
  return own && own.get<Team>() == fighter.get<Team>();
}

/// Passes what a player says on to their team.
class ChatSystem final : public ecs::ReactiveSystem<Input> {
 public:
  explicit ChatSystem(const Arena& arena) : ReactiveSystem(arena.world.input, ecs::added<Say>()), arena_(arena) {}

 private:
  bool filter(Entity command) const override { return arena_.fighter_of(command).alive(); }

  void execute(Batch commands) override {
    World& world = arena_.world;
    for (const Entity command : commands) {
      const Game::Entity speaker = arena_.fighter_of(command);
      if (speaker.has<Hushed>() && speaker.get<Hushed>().until > world.tick()) {
        world.refuse(command, "wait a moment between messages");
        continue;
      }
      speaker.replace(Hushed{world.tick() + arena_.ticks_in(chat_pause_seconds)});
      world.send(team_of(speaker), Chat{speaker.get<Fighter>().name, command.get<Say>().text});
    }
  }

  const Arena& arena_;
};

/// Keeps the scoreboard up to date. It writes the whole list, and the engine sends only what differs.
class ScoreboardSystem final : public ecs::ReactiveSystem<Game> {
 public:
  explicit ScoreboardSystem(Game& game)
      : ReactiveSystem(game, ecs::added_or_removed<Score>(), ecs::added<Fighter>(), ecs::added<Team>(),
                       ecs::added<Member>()),
        game_(game) {}

 private:
  static constexpr std::size_t max_lines = 256;

  void execute(Batch /*changed*/) override {
    std::vector<ScoreLine> lines;
    for (const Entity fighter : fighters_) {
      const auto [kills, deaths] = fighter.get<Score>();
      const Member& member = fighter.get<Member>();
      lines.push_back({fighter.get<Owner>().player, fighter.get<Fighter>().name, fighter.get<Team>().side, kills,
                       deaths, member.wins, member.ready, member.away});
    }
    std::ranges::sort(lines, {},
                      [](const ScoreLine& line) { return std::tuple(~line.kills, line.deaths, line.player); });
    lines.resize(std::min(lines.size(), max_lines));
    game_.set(Scoreboard{std::move(lines)});
  }

  Game& game_;
  Game::Group fighters_ = game_.group<Fighter, Score>();
};

}  // namespace arena
