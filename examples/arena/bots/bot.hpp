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

  void start(tickflock::Client& client) override {
    scene_.emplace(client, add_shared_systems);
    client.send(Rename{name_});
  }

  void play(tickflock::Client& client, double seconds) override { play(client, seconds, tickflock::Clock::now()); }

  void play(tickflock::Client& client, double seconds, tickflock::Time now) {
    if (!scene_ || seconds < next_frame_) return;
    next_frame_ = seconds + frame_seconds;
    scene_->update(now);
    const Sight sight = look(scene_->replica(), client.welcome().player);
    if (!routes_ || routes_->walls != sight.walls) routes_.emplace(sight.walls);
    client.set_input(sight.self ? decide(*sight.self, sight, *routes_, seconds) : Controls());
  }

 protected:
  struct Figure {
    ecs::EntityId id;
    Vec at;
    unsigned health = 0;
  };
  /// It has only the fighters that are alive.
  struct Sight {
    std::optional<Figure> self;
    std::vector<Figure> enemies;
    std::vector<Vec> medkits;
    std::vector<Wall> walls;
  };

  static Sight look(tickflock::Replica replica, PlayerId player) {
    Sight sight;
    for (const tickflock::Replica::Entity entity : replica.entities()) {
      if (entity.has<Wall>()) sight.walls.push_back(entity.get<Wall>());
      if (entity.has<Medkit>()) sight.medkits.push_back(vec(entity.get<Position>()));
      if (!entity.has<Health>() || entity.get<Health>().points == 0) continue;
      const Figure figure{entity.id(), vec(entity.get<Position>()), entity.get<Health>().points};
      if (entity.get<Owner>().player == player) {
        sight.self = figure;
      } else {
        sight.enemies.push_back(figure);
      }
    }
    return sight;
  }

  virtual Controls decide(const Figure& self, const Sight& sight, const Routes& routes, double seconds) = 0;

 private:
  static constexpr double frame_seconds = 0.015;

  std::string name_;
  std::optional<tickflock::Scene> scene_;
  std::optional<Routes> routes_;
  double next_frame_ = 0;
};

}  // namespace arena
