#include "client-sim/core/scene/predictor.hpp"

#include <algorithm>
#include <cmath>

namespace tickflock::client {
namespace {

/// A correction fades to about a third in this time.
constexpr double smoothing_seconds = 0.08;
/// An offset of less than this is dropped.
constexpr double invisible_offset = 1e-4;

/// Calls `visit(type, field, its word's place)` for the smooth fields of those of these components that are predicted.
template <class Visit>
void for_each_smooth_field(const Schema& schema, std::uint64_t components, Visit visit) {
  protocol::for_each_bit(components & schema.layout().predicted, [&](std::uint32_t number) {
    const Type& type = detail::component_of(schema, number);
    for (std::size_t at = 0; at < type.fields.size(); ++at) {
      if (detail::is_smooth(type.fields[at])) visit(type, at, type.layout.first_word + at);
    }
  });
}

/// Whether the field is part of a rotation that is nearer to the negative of what was drawn, which looks the same.
bool is_turned_over(const Between& pose, std::span<const double> drawn, const Type& type, std::size_t field) {
  if (type.fields[field].rotation == 0) return false;
  const std::size_t first = field + 1 - type.fields[field].rotation;
  double likeness = 0;
  for (std::size_t part = first; part < first + 4; ++part)
    likeness += pose.number(type, part) * drawn[type.layout.first_word + part];
  return likeness < 0;
}

}  // namespace

Predictor::Predictor(Session& session, const detail::Rules& rules)
    : session_(session),
      schema_(*session.data.schema),
      player_(session.welcome.player),
      effect_slack_(protocol::ticks_in(protocol::input_hold_seconds, session.welcome.tick_rate)),
      world_(rules, session.data, session.welcome),
      scenery_(session.data, world_),
      snapshots_(static_cast<std::size_t>(
          2 * protocol::max_input_lead(std::min(session.welcome.tick_rate, protocol::max_tick_rate)))),
      on_slice_(session.slice_received.subscribe(
          [this](Tick tick, const wire::PredictedSlice& slice) { states_.add(tick, slice); })) {}

bool Predictor::advance(std::vector<Notice>& effects) {
  scenery_.update();
  if (is_active_) run_until(session_.inputs.newest(), effects);
  const std::optional<PredictedState> state = states_.take(schema_);
  if (!state) return false;
  has_overflowed_ = !state->fits;
  const bool was_corrected = reconcile(*state, effects);
  is_active_ = state->fits;
  return was_corrected && state->fits;
}

// ---- Running ahead

void Predictor::run_until(Tick last, std::vector<Notice>& effects) {
  // After a long stall the entities wait where they are, for a state of the server's to start from.
  if (last <= tick_ || last - tick_ >= snapshots_.size()) return;
  while (tick_ < last) {
    if (++tick_ == last) {
      for (auto& [birth, ghost] : ghosts_) {
        if (!world_.alive(ghost.local)) continue;
        ghost.before = world_.row(ghost.local).pose;
        ghost.jumps_before = world_.row(ghost.local).jumps;
      }
    }
    adopt(world_.step(session_.inputs.at(tick_)));
    take_snapshot();
    for (Notice& effect : world_.effects()) {
      if (is_new(effect)) effects.push_back(std::move(effect));
    }
    last_run_ = std::max(last_run_, tick_);
  }
}

// A rollback can move an effect by a few ticks, even to one that has not run before. It is still the same effect.
bool Predictor::is_new(const Notice& effect) {
  const auto same = std::ranges::find_if(shown_, [&](const ShownEffect& old) {
    return old.is_undone && old.type == effect.type && effect.tick <= old.tick + effect_slack_ &&
           old.tick <= effect.tick + effect_slack_;
  });
  if (same != shown_.end()) {
    *same = {effect.type, effect.tick};
    return false;
  }
  if (effect.tick > last_run_) shown_.push_back({effect.type, effect.tick});
  return effect.tick > last_run_;
}

// The server numbers its new entities in the same way, so a ghost's birth is the same on both ends and in every rerun.
void Predictor::adopt(std::span<const ecs::EntityId> made) {
  std::uint64_t ordinal = 0;
  for (const ecs::EntityId local : made) {
    LocalWorld::Row& row = world_.row(local);
    if (row.owner != player_ || (row.pose.present & schema_.layout().predicted) == 0) {
      world_.destroy(local);  // the server makes it too, and it comes with the replica
      continue;
    }
    row.is_predicted = true;
    Ghost& ghost = ghosts_[{tick_, ordinal++}];
    // No id of a server's has zeros for its slot.
    if (!ghost.shown_id) ghost.shown_id = {++ids_made_up_ << ecs::EntityId::slot_bits};
    world_.destroy(std::exchange(ghost.local, local));
    ghost.before.present = 0;
    world_.rename(local, ghost.server_id ? ghost.server_id : ghost.shown_id);
  }
}

void Predictor::append(std::vector<detail::Word>& to, const protocol::Birth& birth, std::uint8_t jumps,
                       const Pose& pose) const {
  const std::uint64_t components = pose.present & schema_.layout().predicted;
  if (components == 0) return;
  for (const std::uint64_t number : {birth.tick, birth.ordinal, std::uint64_t{jumps}, components})
    to.push_back(static_cast<detail::Word>(number));
  detail::for_each_field(schema_, components, [&](const Field&, std::size_t at) { to.push_back(pose.words[at]); });
}

void Predictor::take_snapshot() {
  Snapshot& snapshot = snapshot_for(tick_);
  snapshot.tick = tick_;
  snapshot.words.clear();
  for (const auto& [birth, ghost] : ghosts_) {
    if (!world_.alive(ghost.local)) continue;
    const LocalWorld::Row& row = world_.row(ghost.local);
    append(snapshot.words, birth, row.jumps, row.pose);
  }
}

// ---- Checking against the server

bool Predictor::reconcile(const PredictedState& state, std::vector<Notice>& effects) {
  std::vector<detail::Word> theirs;
  for (const PredictedState::Entity& entity : state.entities) {
    append(theirs, entity.birth, entity.jumps, entity.pose);
    if (const auto ghost = ghosts_.find(entity.birth); ghost != ghosts_.end()) confirm(ghost->second, entity.id);
  }
  std::erase_if(shown_, [&](const ShownEffect& old) { return old.tick + effect_slack_ < state.tick; });
  const Snapshot& ours = snapshot_for(state.tick);
  const bool was_predicted = is_active_ && ours.tick == state.tick && state.tick <= tick_;
  if (was_predicted && ours.words == theirs) return false;

  std::vector<Look> looks;
  for (auto& [birth, ghost] : ghosts_) {
    if (was_predicted && world_.alive(ghost.local)) looks.push_back(look_of(ghost));
  }
  restore(state);
  for (ShownEffect& old : shown_) old.is_undone = old.is_undone || old.tick > state.tick;
  if (state.fits) run_until(session_.inputs.newest(), effects);
  for (const Look& look : looks) smooth_from(look);
  return was_predicted;
}

void Predictor::confirm(Ghost& ghost, ecs::EntityId server_id) {
  if (std::exchange(ghost.server_id, server_id) == server_id || !world_.alive(ghost.local)) return;
  world_.destroy(world_.find(server_id));
  world_.rename(ghost.local, server_id);
  scenery_.refresh(server_id);
}

void Predictor::restore(const PredictedState& state) {
  for (auto& [birth, ghost] : ghosts_) {
    ghost.before.present = 0;
    if (std::ranges::binary_search(state.entities, birth, {}, &PredictedState::Entity::birth)) continue;
    world_.destroy(ghost.local);
    if (ghost.server_id) scenery_.refresh(std::exchange(ghost.server_id, {}));  // it may have changed hands
  }
  for (const PredictedState::Entity& entity : state.entities) restore(entity);
  // Only now can each `entity` field find the one that it names.
  for (const PredictedState::Entity& entity : state.entities) {
    const ecs::EntityId local = ghosts_[entity.birth].local;
    if (world_.alive(local))
      world_.write(local, schema_.layout().predicted, entity.pose.present, entity.pose.words.data());
  }
  world_.report();
  for (const ecs::EntityId touched : world_.take_touched()) scenery_.refresh(touched);
  scenery_.update();
  world_.forget_changes();
  tick_ = state.tick;
  take_snapshot();
}

void Predictor::restore(const PredictedState::Entity& entity) {
  Ghost& ghost = ghosts_[entity.birth];
  ghost.server_id = entity.id;
  if (!ghost.shown_id) ghost.shown_id = entity.id;
  if (!world_.alive(ghost.local)) {
    world_.destroy(world_.find(entity.id));  // it was scenery
    ghost.local = world_.create(entity.id);
    world_.row(ghost.local).is_predicted = true;
    scenery_.refresh(entity.id);
    // The replica may not have it yet, and until then this is all that is known of its other components.
    const Type& owner = *schema_.owner();
    std::vector<detail::Word> words(schema_.layout().word_count);
    words[owner.layout.first_word] = player_;
    const std::uint64_t component = std::uint64_t{1} << owner.layout.component;
    world_.write(ghost.local, component, component, words.data());
  }
  world_.row(ghost.local).jumps = entity.jumps;
}

// ---- Drawing

// What is predicted moves from the tick before to the present one, and all else is shown as it is now.
Between Predictor::pose_of(const Ghost& ghost) {
  const LocalWorld::Row& row = world_.row(ghost.local);
  const bool slides = ghost.before.present != 0 && ghost.jumps_before == row.jumps;
  return {row.pose, slides ? ghost.before : row.pose, 1 - session_.inputs.share_of_tick()};
}

Predictor::Look Predictor::look_of(Ghost& ghost) {
  const Between pose = pose_of(ghost);
  Look look{&ghost, pose.from.present, world_.row(ghost.local).jumps, std::vector<double>(schema_.layout().word_count)};
  for_each_smooth_field(schema_, look.present, [&](const Type& type, std::size_t field, std::size_t at) {
    look.numbers[at] = pose.number(type, field);
  });
  return look;
}

void Predictor::smooth_from(const Look& was) {
  Ghost& ghost = *was.ghost;
  if (!world_.alive(ghost.local)) return;
  if (world_.row(ghost.local).jumps != was.jumps) return ghost.offsets.clear();
  const Between pose = pose_of(ghost);
  ghost.offsets.resize(was.numbers.size());
  for_each_smooth_field(
      schema_, was.present & pose.from.present, [&](const Type& type, std::size_t field, std::size_t at) {
        const double side = is_turned_over(pose, was.numbers, type, field) ? -1 : 1;
        ghost.offsets[at] = (side * ghost.offsets[at]) +
                            detail::distance(type.fields[field], pose.number(type, field), side * was.numbers[at]);
      });
}

void Predictor::draw(double seconds, Canvas& canvas) {
  const double fading = std::exp(-seconds / smoothing_seconds);
  for (auto next = ghosts_.begin(); next != ghosts_.end();) {
    Ghost& ghost = next->second;
    if (!world_.alive(ghost.local)) {
      canvas.hide(ghost.shown_id);
      next = ghosts_.erase(next);
      continue;
    }
    for (double& offset : ghost.offsets) offset *= fading;
    if (std::ranges::all_of(ghost.offsets, [](double offset) { return std::abs(offset) < invisible_offset; }))
      ghost.offsets.clear();
    canvas.show(ghost.shown_id, pose_of(ghost), ghost.offsets);
    if (ghost.server_id && ghost.server_id != ghost.shown_id) canvas.alias(ghost.shown_id, ghost.server_id);
    ++next;
  }
}

void Predictor::hide(Canvas& canvas) const {
  for (const auto& [birth, ghost] : ghosts_) canvas.hide(ghost.shown_id);
}

}  // namespace tickflock::client

const tickflock::detail::PredictorMaker& tickflock::detail::predictor_maker() {
  static constexpr PredictorMaker maker{
      [](client::Session& session, const Rules& rules) -> std::unique_ptr<client::Prediction> {
        return std::make_unique<client::Predictor>(session, rules);
      }};
  return maker;
}
