#pragma once

#include <deque>

#include "bot.hpp"

namespace arena {

/// What both sides of a duel have counted.
struct Tally {
  std::uint64_t shots = 0, hits = 0;
  /// Frames in which the opponent was strafing, and those of them that drew it where the frame before did.
  std::uint64_t frames = 0, frozen_frames = 0;
};

/// Measures how the game feels. It walks to its side of the open middle, strafes there without a pause, and fires
/// exactly at where it draws its opponent.
class Duelist final : public Bot {
 public:
  /// `side` is 0 or 1.
  Duelist(std::size_t side, Tally& tally)
      : Bot("Duelist " + std::to_string(side + 1)), post_{side == 0 ? -post_x : post_x, 0}, tally_(tally) {}

  // It listens to the client and not to the scene, to learn what the server made of each shot.
  void start(tickflock::Client& client) override {
    Bot::start(client);
    client_ = &client;
    const PlayerId player = client.welcome().player;
    on_shot_ = client.on_event<Shot>([this, player](const Shot& shot) {
      if (shot.player != player) return;
      last_shot_counts_ = !unconfirmed_.empty();
      if (last_shot_counts_) count_oldest_shot();
    });
    on_hit_ = client.on_event<Hit>([this, player](const Hit& hit) {
      if (hit.player == player && std::exchange(last_shot_counts_, false)) ++tally_.hits;
      // Those that the server has not run yet come from a fallen fighter, or go to one.
      if (hit.fatal) unconfirmed_.clear();
    });
  }

 private:
  static constexpr float post_x = 5, strafe_y = 3, middle_x = 7, middle_y = 6;
  static constexpr double seconds_between_shots = 0.35;
  /// A shot that the server has not confirmed by then was lost, and is a miss.
  static constexpr double patience_seconds = 1.5;

  static bool is_in_the_middle(Vec at) { return std::abs(at.x) < middle_x && std::abs(at.y) < middle_y; }

  Controls decide(const Figure& self, const Sight& sight, const Routes& routes, double seconds) override {
    while (!unconfirmed_.empty() && seconds - unconfirmed_.front() > patience_seconds) count_oldest_shot();
    if (std::abs(self.at.y) > strafe_y) strafe_ = self.at.y > 0 ? -1 : 1;
    const Vec run = is_in_the_middle(self.at) ? Vec{std::clamp(post_.x - self.at.x, -0.5F, 0.5F), strafe_}
                                              : routes.towards(self.at, post_);
    const auto opponent = std::ranges::find_if(sight.enemies, is_in_the_middle, &Figure::at);
    if (opponent == sight.enemies.end() || !is_in_the_middle(self.at)) {
      drawn_before_.reset();
      return {run.x, run.y};
    }
    count_frame(opponent->at);
    const bool fires = seconds >= next_shot_ && is_known_alive(self) && is_known_alive(*opponent);
    if (fires) {
      next_shot_ = seconds + seconds_between_shots;
      unconfirmed_.push_back(seconds);
    }
    return {run.x, run.y, opponent->at.x, opponent->at.y, fires};
  }

  /// The client hears of a death a moment before the scene draws it.
  [[nodiscard]] bool is_known_alive(const Figure& figure) const {
    const auto newest = client_->replica().find(figure.id);
    return newest && newest->get<Health>().points > 0;
  }

  void count_oldest_shot() {
    unconfirmed_.pop_front();
    ++tally_.shots;
  }

  void count_frame(Vec opponent) {
    if (drawn_before_) ++tally_.frames;
    if (std::exchange(drawn_before_, opponent) == opponent) ++tally_.frozen_frames;
  }

  Vec post_;
  Tally& tally_;
  const tickflock::Client* client_ = nullptr;
  float strafe_ = 1;
  double next_shot_ = 0;
  /// When each was fired.
  std::deque<double> unconfirmed_;
  bool last_shot_counts_ = false;
  std::optional<Vec> drawn_before_;
  ecs::Subscription on_shot_, on_hit_;
};

}  // namespace arena
