#pragma once

#include <array>
#include <limits>
#include <string>

#include "wins.hpp"

namespace arena {

constexpr unsigned countdown_seconds = 3, match_seconds = 180, result_seconds = 30, least_result_seconds = 3;
constexpr std::uint16_t usual_team_goal = 15, usual_duel_goal = 5;

/// Only while a match is being played.
inline void count_kill(Game& game, Side side) {
  if (!game.has<Match>() || game.get<Match>().phase != Phase::Playing) return;
  Match match = game.get<Match>();
  ++(side == Side::Red ? match.red : match.blue);
  game.set(match);
}

/// Takes a room through its phases: waiting, a countdown, play, the result, and round again.
class MatchSystem final : public ecs::System {
 public:
  explicit MatchSystem(World& world) : world_(world) {}

  void initialize() override {
    const auto rules = world_.options<Rules>();
    const bool is_duel = rules.mode == Mode::Duel;
    const std::uint16_t usual_goal = is_duel ? usual_duel_goal : usual_team_goal;
    Match match{.mode = rules.mode,
                .seats = std::uint8_t(is_duel ? 2 : 8),
                .goal = rules.kills != 0 ? std::uint16_t{rules.kills} : usual_goal};
    world_.set_capacity(match.seats);
    wait(match);
    world_.game.set(match);
  }

  void execute() override {
    Match match = world_.game.get<Match>();
    const bool is_time_up = world_.tick() >= match.ends;
    switch (match.phase) {
      case Phase::Waiting:
        if (has_both_teams() && (fighters_.size() >= match.seats || are_all_ready())) count_down(match);
        break;
      case Phase::Countdown:
        if (is_time_up) enter(match, Phase::Playing, match_seconds);
        break;
      case Phase::Playing:
        if (is_time_up || std::max(match.red, match.blue) >= match.goal || !has_both_teams()) finish(match);
        break;
      case Phase::Result:
        await_rematch(match, is_time_up);
    }
    if (match.phase == Phase::Countdown) hold_fighters_until(match.ends);
    if (match.phase == Phase::Result) hold_fighters_until(std::numeric_limits<tickflock::Tick>::max());
    const tickflock::Tick ticks_left = match.ends - std::min(match.ends, world_.tick());
    match.seconds_left = static_cast<std::uint16_t>((ticks_left + world_.tick_rate() - 1) / world_.tick_rate());
    if (match != world_.game.get<Match>()) world_.game.set(match);
  }

 private:
  void enter(Match& match, Phase phase, unsigned seconds) const {
    constexpr std::array<const char*, 4> names{"waiting", "countdown", "playing", "result"};
    match.phase = phase;
    match.ends = world_.tick() + (tickflock::Tick{seconds} * world_.tick_rate());
    world_.set_listing({{"phase", names.at(static_cast<std::size_t>(phase))}});
    for (const Game::Entity fighter : fighters_) fighter.patch<Member>([](Member& member) { member.ready = false; });
  }

  /// Players may warm up meanwhile.
  void wait(Match& match) const {
    enter(match, Phase::Waiting, 0);
    world_.unlock();
    hold_fighters_until(world_.tick());
  }

  void count_down(Match& match) const {
    enter(match, Phase::Countdown, countdown_seconds);
    world_.lock();
    world_.set_match_running(true);
    match.red = match.blue = 0;
    match.players = static_cast<std::uint8_t>(fighters_.size());
    for (const Game::Entity fighter : fighters_) fighter.replace(Score{});
  }

  void finish(Match& match) const {
    enter(match, Phase::Result, result_seconds);
    // A team that has left loses, whatever it had scored.
    const auto standing = [&](Side side, int kills) { return teams_.find(side).size() == 0 ? -1 : kills; };
    const int lead = standing(Side::Red, match.red) - standing(Side::Blue, match.blue);
    match.winner = Winner::Nobody;
    if (lead == 0) return;
    match.winner = lead > 0 ? Winner::Red : Winner::Blue;
    for (const Game::Entity fighter : teams_.find(lead > 0 ? Side::Red : Side::Blue)) count_wins(world_, fighter, true);
  }

  /// If everyone stays, they play again at once. Otherwise the free seats go to matchmaking first.
  void await_rematch(Match& match, bool is_time_up) const {
    if (match.seconds_left > result_seconds - least_result_seconds) return;
    world_.set_match_running(false);
    if (are_all_ready()) return fighters_.size() >= match.players ? count_down(match) : wait(match);
    if (!is_time_up) return;
    for (const Game::Entity fighter : fighters_) {
      if (!fighter.get<Member>().ready) world_.kick(fighter.get<Owner>().player, "you did not ask to play again");
    }
  }

  void hold_fighters_until(tickflock::Tick tick) const {
    for (const Game::Entity fighter : fighters_) {
      if (is_alive(fighter)) fighter.remove<Weapons>().remove<Velocity>();
      fighter.replace(Comeback{tick});
    }
  }

  [[nodiscard]] bool has_both_teams() const {
    return teams_.find(Side::Red).size() != 0 && teams_.find(Side::Blue).size() != 0;
  }

  [[nodiscard]] bool are_all_ready() const {
    for (const Game::Entity fighter : fighters_) {
      if (!fighter.get<Member>().ready) return false;
    }
    return true;
  }

  World& world_;
  Game::Group fighters_ = world_.game.group<Member>();
  ecs::Index<Game, &Team::side> teams_{world_.game};
};

}  // namespace arena
