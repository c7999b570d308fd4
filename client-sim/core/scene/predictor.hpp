#pragma once

#include <map>
#include <vector>

#include "client-sim/core/scene/predicted_state.hpp"
#include "client-sim/core/scene/prediction.hpp"
#include "client-sim/core/scene/scenery.hpp"
#include "client-sim/core/session.hpp"

namespace tickflock::client {

/// Runs the player's own entities ahead of the server, on the inputs that the server has yet to apply.
///
///     tick       100  101  102  103  104  105
///                 ^                        ^
///                 the server's newest      the newest input, and what is drawn
///
/// It keeps what it predicted for each tick. When the server's state for tick 100 arrives and equals that, nothing more
/// is needed. When it differs, the predictor *rolls back*: it takes the server's state and runs 101 to 105 again. The
/// simulation is then right at once. What is drawn is given an offset that hides the change, and fades.
class Predictor final : public Prediction {
 public:
  Predictor(Session& session, const detail::Rules& rules);

  bool advance(std::vector<Notice>& effects) override;
  void draw(double seconds, Canvas& canvas) override;
  void hide(Canvas& canvas) const override;
  [[nodiscard]] bool active() const override { return is_active_; }
  [[nodiscard]] bool overflowed() const override { return has_overflowed_; }

 private:
  /// One predicted entity. It outlasts the local entities that stand for it from one rollback to the next.
  struct Ghost {
    ecs::EntityId local;
    /// None until the server has made it too.
    ecs::EntityId server_id;
    /// On the canvas: the server's id, if that was known from the start.
    ecs::EntityId shown_id;
    /// A tick before the present one. It has no components if the entity is new.
    Pose before;
    std::uint8_t jumps_before = 0;
    /// What is added to each of its words' values when it is drawn. Empty if nothing is.
    std::vector<double> offsets;
  };
  /// All that is predicted at one tick, as one row of numbers that can be compared.
  struct Snapshot {
    Tick tick = 0;
    std::vector<detail::Word> words;
  };
  struct ShownEffect {
    const Type* type;
    Tick tick;
    /// Its tick was rolled back, and it has not happened again.
    bool is_undone = false;
  };
  /// How a ghost is being drawn.
  struct Look {
    Ghost* ghost;
    std::uint64_t present;
    std::uint8_t jumps;
    std::vector<double> numbers;
  };

  void run_until(Tick last, std::vector<Notice>& effects);
  [[nodiscard]] bool is_new(const Notice& effect);
  void adopt(std::span<const ecs::EntityId> made);
  void append(std::vector<detail::Word>& to, const protocol::Birth& birth, std::uint8_t jumps, const Pose& pose) const;
  void take_snapshot();
  [[nodiscard]] Snapshot& snapshot_for(Tick tick) {
    return snapshots_[static_cast<std::size_t>(tick % snapshots_.size())];
  }

  bool reconcile(const PredictedState& state, std::vector<Notice>& effects);
  void confirm(Ghost& ghost, ecs::EntityId server_id);
  void restore(const PredictedState& state);
  void restore(const PredictedState::Entity& entity);

  [[nodiscard]] Between pose_of(const Ghost& ghost);
  [[nodiscard]] Look look_of(Ghost& ghost);
  void smooth_from(const Look& was);

  Session& session_;
  const Schema& schema_;
  PlayerId player_;
  Tick effect_slack_;
  LocalWorld world_;
  Scenery scenery_;
  PredictedStateReader states_;
  std::map<protocol::Birth, Ghost> ghosts_;
  /// A ring, by tick.
  std::vector<Snapshot> snapshots_;
  /// Those that a rollback may still bring about again.
  std::vector<ShownEffect> shown_;
  /// The tick that the local world is at, and the last that it has ever run.
  Tick tick_ = 0, last_run_ = 0;
  std::uint64_t ids_made_up_ = 0;
  bool is_active_ = false, has_overflowed_ = false;
  ecs::Subscription on_slice_;
};

}  // namespace tickflock::client
