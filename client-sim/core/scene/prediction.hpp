#pragma once

#include <memory>
#include <tickflock/detail/rules.hpp>
#include <vector>

#include "client-sim/core/notice_queue.hpp"
#include "client-sim/core/scene/canvas.hpp"

namespace tickflock::client {

/// What a Director asks of the Predictor. Only a game's Rules can make one, so a library that has no shared systems,
/// such as the plain tickflock.mjs, is linked without its code.
class Prediction {
 public:
  virtual ~Prediction() = default;

  /// Runs the ticks that have been sampled, and checks the server's newest state. Adds the effects of each tick's first
  /// run to `effects`. Returns whether the server corrected the prediction.
  virtual bool advance(std::vector<Notice>& effects) = 0;
  /// `seconds` have passed since the last frame.
  virtual void draw(double seconds, Canvas& canvas) = 0;
  /// Takes all its entities off the canvas.
  virtual void hide(Canvas& canvas) const = 0;

  /// It has a state of the server's to run on from.
  [[nodiscard]] virtual bool active() const = 0;
  /// The server has said that this player has too much to predict.
  [[nodiscard]] virtual bool overflowed() const = 0;
};

class Session;

}  // namespace tickflock::client

struct tickflock::detail::PredictorMaker {
  std::unique_ptr<client::Prediction> (*make)(client::Session& session, const Rules& rules);
};
