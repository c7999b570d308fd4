#pragma once

#include <array>
#include <deque>
#include <memory>
#include <string>
#include <tickflock/detail/rules.hpp>

#include "client-sim/core/scene/playback.hpp"
#include "client-sim/core/scene/prediction.hpp"
#include "client-sim/core/session.hpp"

namespace tickflock::client {

/// Composes each frame of a scene, under both tickflock::Scene and the C API: others from the Playback, the player's
/// own from the Predictor, and the events that are due.
class Director {
 public:
  /// Rules with no schema stand for none.
  Director(Session& session, detail::Rules rules);
  Director(const Director&) = delete;
  Director& operator=(const Director&) = delete;

  void draw(Time now);
  void set_prediction(bool on) { wants_prediction_ = on; }

  [[nodiscard]] detail::ReplicaData& drawn() { return canvas_.data; }
  [[nodiscard]] double tick() const { return tick_; }
  /// Empty while it is predicting.
  [[nodiscard]] const char* why_not_predicting() const;
  [[nodiscard]] std::uint64_t corrections() const { return corrections_; }

  ecs::detail::Signal<const Notice&> event_shown;

 private:
  struct Predicted {
    const Type* type;
    Tick tick;
  };

  void restart();
  void clear();
  void start_or_stop_predicting();
  void receive(const Notice& event);
  [[nodiscard]] bool was_predicted(const Notice& effect);
  void show_events(double until);

  Session& session_;
  detail::Rules rules_;
  Canvas canvas_;
  Playback playback_;
  std::unique_ptr<Prediction> predictor_;
  bool wants_prediction_ = true, rules_fit_ = false;
  /// That of the world which is drawn. It outlasts the welcome, when the client joins anew.
  PlayerId player_ = 0;
  std::uint64_t corrections_ = 0;
  double tick_ = 0;
  Time drawn_at_;

  /// In order, each with the tick at which to show it.
  std::deque<Notice> events_;
  /// This player's own, which are shown in the next frame.
  std::vector<Notice> effects_;
  /// The effects that have been shown, and that the server has not sent yet.
  std::deque<Predicted> predicted_;
  std::array<ecs::Subscription, 4> subscriptions_;
};

}  // namespace tickflock::client
