#pragma once

#include <tickflock/random.hpp>

#include "bot.hpp"

namespace arena {

/// Chases the nearest enemy, circles it and fires, and looks for a medkit when it is badly hurt. Its hand is slow.
/// While it sees no enemy, it patrols.
class Hunter final : public Bot {
 public:
  Hunter(std::string name, tickflock::Random random) : Bot(std::move(name)), random_(random) {}

 private:
  static constexpr float best_range = 9, firing_range = 17, safe_rocket_range = 5;
  static constexpr unsigned low_health = 40;
  /// In each frame the aim moves this share of the way to its target.
  static constexpr float aim_share = 0.14F;

  Controls decide(const Figure& self, const Sight& sight, const Routes& routes, double seconds) override {
    if (seconds >= next_whim_) change_mind(seconds);
    if (sight.enemies.empty()) return patrol(self, routes);
    const auto distance_to = [&](Vec point) { return length(point - self.at); };
    const Vec enemy = std::ranges::min(sight.enemies, {}, [&](const Figure& one) { return distance_to(one.at); }).at;
    goal_ = enemy;
    const bool can_fire = distance_to(enemy) < firing_range && in_sight(routes.walls, self.at, enemy, 0.2F);

    Vec run;
    if (self.health < low_health && !sight.medkits.empty()) {
      run = routes.towards(self.at, std::ranges::min(sight.medkits, {}, distance_to));
    } else if (can_fire) {
      const float turn = distance_to(enemy) > best_range ? 60 : 110;
      run = direction_of(degrees_of(enemy - self.at) + (side_ * turn));
    } else {
      run = routes.towards(self.at, enemy);
    }
    aim_ = aim_ + ((enemy + aim_error_ - aim_) * aim_share);
    const bool fires_rocket = can_fire && likes_rockets_ && distance_to(enemy) > safe_rocket_range;
    return {run.x, run.y, aim_.x, aim_.y, can_fire && !fires_rocket, fires_rocket};
  }

  /// First to where it last saw an enemy, and then from one point of the map to another.
  Controls patrol(const Figure& self, const Routes& routes) {
    constexpr std::array<Vec, 7> points{{{0, 0}, {-12, -9}, {12, 9}, {12, -9}, {-12, 9}, {0, -7.5F}, {0, 7.5F}}};
    if (length(goal_ - self.at) < 1) goal_ = points.at(random_.below(points.size()));
    const Vec run = routes.towards(self.at, goal_);
    aim_ = aim_ + ((self.at + (run * best_range) - aim_) * aim_share);
    return {run.x, run.y, aim_.x, aim_.y};
  }

  void change_mind(double seconds) {
    next_whim_ = seconds + random_.between(0.4, 1.2);
    side_ = random_.chance(0.5) ? 1 : -1;
    likes_rockets_ = random_.chance(0.3);
    aim_error_ = direction_of(static_cast<float>(random_.between(0, 360))) * 0.7F;
  }

  tickflock::Random random_;
  double next_whim_ = 0;
  float side_ = 1;
  bool likes_rockets_ = false;
  Vec aim_, aim_error_, goal_;
};

}  // namespace arena
