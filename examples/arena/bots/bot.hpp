#pragma once

#include <optional>
#include <string>
#include <tickflock/bots.hpp>
#include <tickflock/scene.hpp>
#include <vector>

#include "../shared.hpp"
#include "routes.hpp"

namespace arena {

/// A player without a screen. Like a person, it acts on what a Scene draws, about 60 times a second.
class Bot : public tickflock::Behaviour {
 public:
  explicit Bot(std::string name) : name_(std::move(name)) {}

  [[nodiscard]] tickflock::TextMap options_to_join_with() const override { return {{"name", name_}}; }
  void start(tickflock::Client& client) override { scene_.emplace(client, add_shared_systems); }

  void play(tickflock::Client& client, double seconds) override { play(client, seconds, tickflock::Clock::now()); }

  void play(tickflock::Client& client, double seconds, tickflock::Time now) {
    if (!scene_ || seconds < next_frame_) return;
    next_frame_ = seconds + frame_seconds;
    scene_->update(now);
    const Sight sight = look(scene_->replica(), client.welcome().player);
    if (!routes_ || routes_->walls != sight.walls) routes_.emplace(sight.walls);
    if (sight.self && seconds >= next_use_) use_an_item(client, sight, seconds);
    if (seconds >= next_look_at_match_) get_ready(client, seconds);
    client.set_input(sight.self ? decide(*sight.self, sight, *routes_, seconds) : Controls());
  }

 protected:
  struct Figure {
    ecs::EntityId id;
    Vec at;
    unsigned health = 0;
  };
  /// It has only the fighters that are alive, and that the fog does not hide.
  struct Sight {
    std::optional<Figure> self;
    std::vector<Item> items;
    std::vector<Figure> enemies;
    std::vector<Vec> medkits;
    std::vector<Wall> walls;
  };

  static Sight look(tickflock::Replica replica, PlayerId player) {
    Sight sight;
    std::array<std::vector<Figure>, 2> teams;
    Side side = Side::Red;
    for (const tickflock::Replica::Entity entity : replica.entities()) {
      if (entity.has<Wall>()) sight.walls.push_back(entity.get<Wall>());
      if (entity.has<Pickup>() && entity.get<Pickup>().item == Item::Medkit)
        sight.medkits.push_back(vec(entity.get<Position>()));
      if (!entity.has<Health>() || entity.get<Health>().points == 0) continue;
      const Figure figure{entity.id(), vec(entity.get<Position>()), entity.get<Health>().points};
      teams.at(static_cast<std::size_t>(entity.get<Team>().side)).push_back(figure);
      if (entity.get<Owner>().player != player) continue;
      sight.self = figure;
      side = entity.get<Team>().side;
      if (entity.has<Inventory>()) sight.items = entity.get<Inventory>().items;
    }
    sight.enemies = std::move(teams[side == Side::Red ? 1 : 0]);
    return sight;
  }

  virtual Controls decide(const Figure& self, const Sight& sight, const Routes& routes, double seconds) = 0;

 private:
  static constexpr double frame_seconds = 0.015, seconds_between_uses = 1;
  static constexpr unsigned wounded = 50;

  void use_an_item(tickflock::Client& client, const Sight& sight, double seconds) {
    const auto useful = std::ranges::find_if(sight.items, [&](Item item) {
      return item == Item::Medkit ? sight.self->health <= wounded : sight.enemies.empty();
    });
    if (useful == sight.items.end() || client.state() != tickflock::Client::State::playing) return;
    client.send(Use{*useful});
    next_use_ = seconds + seconds_between_uses;
  }

  /// It always plays again. But it leaves it to someone else to begin a match that has seats free.
  void get_ready(tickflock::Client& client, double seconds) {
    next_look_at_match_ = seconds + 1;
    std::optional<Phase> phase;
    std::vector<ScoreLine> lines;
    for (const tickflock::Replica::Entity entity : client.replica().entities()) {
      if (entity.has<Match>()) phase = entity.get<Match>().phase;
      if (entity.has<Scoreboard>()) lines = entity.get<Scoreboard>().lines;
    }
    const auto own = std::ranges::find(lines, client.welcome().player, &ScoreLine::player);
    if (own == lines.end() || own->ready || client.state() != tickflock::Client::State::playing) return;
    if (phase == Phase::Result || (phase == Phase::Waiting && std::ranges::any_of(lines, &ScoreLine::ready)))
      client.send(Ready{});
  }

  std::string name_;
  std::optional<tickflock::Scene> scene_;
  std::optional<Routes> routes_;
  double next_frame_ = 0, next_use_ = 0, next_look_at_match_ = 0;
};

}  // namespace arena
