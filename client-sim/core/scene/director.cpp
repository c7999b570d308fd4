#include "client-sim/core/scene/director.hpp"

#include <algorithm>
#include <cmath>

const tickflock::detail::Rules* tickflock::detail::linked_rules = nullptr;

namespace tickflock::client {
namespace {

using namespace std::chrono_literals;

/// A program that draws nothing, such as a hidden page, must not let the past pile up.
constexpr auto longest_frame = 250ms;
/// Beyond this the oldest is shown before its time.
constexpr std::size_t max_waiting_events = 16384;
constexpr std::size_t max_predicted_effects = 1024;
/// An older effect has waited out a broken link, and would come in a burst with all the others that did.
constexpr Tick stale_effect_seconds = 2;

}  // namespace

Director::Director(Session& session, detail::Rules rules)
    : session_(session),
      rules_(std::move(rules)),
      canvas_(session.data),
      playback_(session.data),
      subscriptions_{session.data.restarted.subscribe([this] { restart(); }),
                     session.data.cleared.subscribe([this] { clear(); }),
                     session.event_received.subscribe([this](const Notice& event) { receive(event); }),
                     session.updated.subscribe([this](Time now) {
                       if (now - drawn_at_ > longest_frame) draw(now);
                     })} {
  session.has_scene = true;
  if (session.data.schema) restart();
}

void Director::restart() {
  canvas_.restart();
  player_ = session_.welcome.player;
  const Schema& theirs = *session_.data.schema;
  rules_fit_ = rules_.schema != nullptr && rules_.schema->layout().bytes == theirs.layout().bytes;
}

void Director::clear() {
  show_events(HUGE_VAL);
  predictor_.reset();
  predicted_.clear();
  playback_.clear();
  canvas_.clear();
  rules_fit_ = false;
}

const char* Director::why_not_predicting() const {
  if (rules_.schema == nullptr) return "this client has no shared systems";
  if (rules_.schema->layout().predicted == 0) return "no component is marked (predict)";
  if (!wants_prediction_) return "it is switched off";
  if (session_.welcome.player == 0) return "the client has not joined";
  if (!rules_fit_) return "the server has another schema than this client's shared systems; build both from one source";
  if (!session_.inputs.running()) return "no input has been set";
  if (predictor_ && predictor_->overflowed()) return "this player owns more predicted state than the server sends";
  return predictor_ && predictor_->active() ? "" : "the server's state has not come yet";
}

void Director::start_or_stop_predicting() {
  const bool can_predict = wants_prediction_ && rules_fit_ && rules_.schema->layout().predicted != 0;
  if (can_predict && !predictor_) predictor_ = rules_.predictors->make(session_, rules_);
  if (can_predict || !predictor_) return;
  predictor_->hide(canvas_);
  predictor_.reset();
}

void Director::draw(Time now) {
  if (session_.is_drawing || !session_.data.schema) return;
  const auto on_return = [](Director* own) { own->session_.is_drawing = false; };
  const std::unique_ptr<Director, decltype(on_return)> under_way(this, on_return);
  session_.is_drawing = true;

  const double seconds = std::max(0.0, to_seconds(now - std::exchange(drawn_at_, now)));
  tick_ = session_.data.tick_to_draw(now);
  canvas_.begin_frame(tick_);
  start_or_stop_predicting();
  if (predictor_) {
    const std::size_t known = effects_.size();
    if (predictor_->advance(effects_)) ++corrections_;
    for (const Notice& effect : std::span(effects_).subspan(known)) predicted_.push_back({effect.type, effect.tick});
    while (predicted_.size() > max_predicted_effects) predicted_.pop_front();
  }
  playback_.draw(tick_, predictor_ && predictor_->active() ? player_ : 0, canvas_);
  if (predictor_) predictor_->draw(seconds, canvas_);
  // Spawns are painted by now and removals wait for end_frame(), so an event's handler finds the entities of both.
  show_events(tick_);
  canvas_.end_frame();
}

// A late input moves an effect to a later tick, so the server's need not be of exactly the tick that was predicted.
bool Director::was_predicted(const Notice& effect) {
  const Tick slack = protocol::ticks_in(protocol::input_hold_seconds, session_.welcome.tick_rate);
  std::erase_if(predicted_, [&](const Predicted& own) { return own.tick + slack < effect.tick; });
  const auto match = std::ranges::find_if(
      predicted_, [&](const Predicted& own) { return own.type == effect.type && own.tick <= effect.tick + slack; });
  if (match == predicted_.end()) return false;
  predicted_.erase(match);
  return true;
}

void Director::receive(const Notice& event) {
  const bool is_stale_effect =
      event.cause != 0 && event.tick + (stale_effect_seconds * session_.welcome.tick_rate) < session_.data.tick;
  if (is_stale_effect) return;
  const bool is_own_effect = event.cause == session_.welcome.player && event.cause != 0;
  if (is_own_effect && was_predicted(event)) return;
  // The player's own entities are already past that tick.
  if (is_own_effect && predictor_ && predictor_->active() && effects_.size() < max_waiting_events)
    return effects_.push_back(event);
  // If that tick's packet was lost, its spawns and removals are of the tick that brought them, and so is the event.
  events_.push_back(event);
  events_.back().tick = session_.data.tick;
  if (events_.size() > max_waiting_events) show_events(static_cast<double>(events_.front().tick));
}

void Director::show_events(double until) {
  for (const Notice& effect : std::exchange(effects_, {})) event_shown.emit(effect);
  while (!events_.empty() && static_cast<double>(events_.front().tick) <= until) {
    const Notice event = std::move(events_.front());
    events_.pop_front();
    event_shown.emit(event);
  }
}

}  // namespace tickflock::client
