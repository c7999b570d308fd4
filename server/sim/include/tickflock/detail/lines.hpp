#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <tickflock/detail/change_sink.hpp>
#include <tickflock/detail/line.hpp>
#include <tickflock/ecs/detail/core.hpp>
#include <vector>

namespace tickflock::detail {

/// The lines that clients follow for one component: one for each entity and field with a tolerance.
///
/// In each tick it compares the entity's values with its lines. While they are near enough, nobody is told anything.
/// Otherwise all of the entity's lines begin again, at its values and with the velocity of its last step.
///
/// This is part of the simulation, and not of replication, because a History reads it. So it runs in a replay too, and
/// a change to how it chooses lines makes old recordings of games that use both differ.
class ComponentLines {
 public:
  ComponentLines(const Type& type, const Tick& now, ChangeSink& changes);

  /// The entity has these values in this tick, in steps. Returns true if it had no lines yet.
  bool follow(std::uint32_t slot, std::span<const double> values);

  /// Does that for an entity that has moved and is plainly still on its lines, and says whether it is such a one.
  /// Several threads may call it for different slots, and note_moved() must follow.
  template <std::size_t Count>
  [[gnu::always_inline]] bool follow_quickly(std::uint32_t slot, const std::array<double, Count>& values) {
    if (slot >= heads_.size()) return false;
    Axis* axes = &axes_[slot * Count];
    const auto ticks = static_cast<double>(age(slot));
    bool has_moved = false;
    bool is_well_within = heads_[slot].is_present && !heads_[slot].has_jumped && ticks < max_age;
#pragma GCC unroll 4
    for (std::size_t at = 0; at < Count; ++at) {
      const Gauge& gauge = gauges_[at];
      has_moved |= axes[at].last != values[at];
      is_well_within &=
          std::abs(axes[at].origin + (axes[at].velocity * gauge.unit * ticks) - values[at]) < gauge.safe_error;
    }
    if (!has_moved || !is_well_within) return false;
#pragma GCC unroll 4
    for (std::size_t at = 0; at < Count; ++at) axes[at].last = values[at];
    return true;
  }
  void note_moved(std::span<const ecs::detail::SlotBits> slots);

  void remove(std::uint32_t slot);
  /// This tick's change says nothing of the entity's velocity.
  void jump(std::uint32_t slot);
  /// The entity's lines begin again in this tick, so that they tell a new viewer nothing of where it has been.
  void renew(std::uint32_t slot);
  /// Brings those that have not moved in this tick to rest, exactly where they are.
  void end_tick();
  /// The slots that the last end_tick() has corrected.
  [[nodiscard]] std::span<const std::uint32_t> stopped() const { return stopped_; }

  // Between ticks.
  struct Image;
  [[nodiscard]] Image image() const;
  /// For a world that has just been loaded with the same entities, whose lines all stand still.
  void load(const Image& image);

  // For an entity that has the component.

  [[nodiscard]] Line line(std::uint32_t slot, const Field& field) const {
    const Axis& axis = axis_of(slot, field);
    return {now_ - age(slot), axis.origin, axis.velocity};
  }
  /// Where that line is in this tick.
  [[nodiscard]] Word word(std::uint32_t slot, const Field& field) const {
    return word_on(field, line(slot, field), now_);
  }
  [[nodiscard]] std::int32_t velocity(std::uint32_t slot, const Field& field) const {
    return axis_of(slot, field).velocity;
  }
  [[nodiscard]] std::uint32_t age(std::uint32_t slot) const {
    return static_cast<std::uint32_t>(now_) - heads_[slot].start;
  }
  /// Whether any of its lines has a velocity.
  [[nodiscard]] bool is_moving(std::uint32_t slot) const { return heads_[slot].is_moving; }
  /// The word that the entity itself had when it was last followed.
  [[nodiscard]] Word true_word(std::uint32_t slot, const Field& field) const {
    return stepped(field, round_to_word(axis_of(slot, field).last), 0);
  }

  /// What a client should hold for a field whose word in the ECS is `truth`. That is the line's word, unless that is
  /// further off than it may be, which a checksum must then show.
  [[nodiscard]] Word checked_word(std::uint32_t slot, const Field& field, Word truth) const;
  /// How far off the entity's lines may be in this tick.
  [[nodiscard]] Word allowance(std::uint32_t slot, const Field& field) const {
    return slot < heads_.size() && was_moving_.test(slot) ? field.tolerance : 0;
  }

 private:
  static constexpr std::uint32_t max_age = (1U << line_age_bits) - 1;

  /// For a quick test of one field, which spares nearly all entities the exact one.
  struct Gauge {
    /// Of a velocity, in steps a tick.
    double unit;
    /// While all fields are nearer than this before rounding, they are near enough after it.
    double safe_error;
  };
  struct Head {
    /// The low bits of the tick.
    std::uint32_t start = 0;
    bool is_present = false, is_moving = false, has_jumped = false;
    /// Its last line that moved was wrong after one tick.
    bool is_erratic = false;
  };
  struct Axis {
    /// The entity's own value.
    double last = 0;
    std::int32_t origin = 0, velocity = 0;
  };

  [[nodiscard]] const Axis& axis_of(std::uint32_t slot, const Field& field) const {
    return axes_[(slot * fields_.size()) + field.layout.line];
  }

  void add(std::uint32_t slot, std::span<const double> values);
  [[nodiscard]] bool is_near(std::uint32_t slot, std::span<const double> values) const;
  void correct(std::uint32_t slot, std::span<const double> values);
  void stop(std::uint32_t slot);
  [[nodiscard]] std::span<const double> last_values(std::uint32_t slot);
  /// With the velocities in `trends_`, or with none.
  void begin_again(std::uint32_t slot, std::span<const double> values, bool moves);

  const Type& type_;
  const Tick& now_;
  ChangeSink& changes_;
  std::vector<const Field*> fields_;
  std::vector<Gauge> gauges_;
  std::uint64_t max_squares_ = 0;

  // By slot, and then by field.
  std::vector<Head> heads_;
  std::vector<Axis> axes_;
  /// The velocity that was measured at the last correction, whether or not the line was given it.
  std::vector<std::int32_t> trends_;

  /// The entities whose values have changed in the tick that is under way, and in the last that has ended.
  ecs::detail::Bitset moved_, was_moving_;
  std::vector<std::uint32_t> jumped_, renewed_, stopped_;
  std::vector<Bend> bends_;
  std::vector<double> last_values_;
};

struct ComponentLines::Image {
  std::vector<Head> heads;
  std::vector<Axis> axes;
  std::vector<std::int32_t> trends;
  ecs::detail::Bitset was_moving;
};

/// All of a world's lines.
class Lines {
 public:
  Lines(const Schema& schema, const Tick& now, ChangeSink& changes);

  /// For a component that has a field with a tolerance.
  [[nodiscard]] ComponentLines& of(const Type& type) { return components_[places_[type.layout.component]]; }
  [[nodiscard]] const ComponentLines& of(const Type& type) const { return components_[places_[type.layout.component]]; }
  [[nodiscard]] Tick now() const { return now_; }

  void jump(std::uint32_t slot);
  void renew(std::uint32_t slot);
  void end_tick();

  using Image = std::vector<ComponentLines::Image>;
  [[nodiscard]] Image image() const;
  void load(const Image& image);

 private:
  const Tick& now_;
  std::vector<ComponentLines> components_;
  std::array<std::uint8_t, max_replicated_components> places_{};
};

}  // namespace tickflock::detail
