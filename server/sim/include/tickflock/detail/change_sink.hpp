#pragma once

#include <span>
#include <string_view>
#include <tickflock/detail/quantise.hpp>
#include <tickflock/detail/sight.hpp>
#include <tickflock/ecs/entity_id.hpp>

namespace tickflock::detail {

class Lines;

/// How a field's new line differs from its last, in the tick that it begins.
struct Bend {
  /// In steps.
  std::uint64_t gap = 0;
  /// Of the velocity. It is 0 only if neither line moves.
  std::uint64_t turn = 0;
};

/// Where the replication systems report a tick's changes.
class ChangeSink {
 public:
  ChangeSink() = default;
  ChangeSink(const ChangeSink&) = delete;
  ChangeSink& operator=(const ChangeSink&) = delete;
  virtual ~ChangeSink() = default;

  /// The word for a text or a compound as it is sent, to be passed to the next set().
  virtual Word acquire(const Field& field, std::string_view bytes) = 0;
  /// The entity has this component, with a word for each field.
  virtual void set(ecs::EntityId id, const Type& type, const Word* words) = 0;
  /// Whether that set() is sure to change nothing, for a component of numbers. Several threads may ask at once.
  [[nodiscard]] virtual bool holds(ecs::EntityId /*id*/, const Type& /*type*/, const Word* /*words*/) const {
    return false;
  }
  virtual void unset(ecs::EntityId id, const Type& type) = 0;
  virtual void set_owner(ecs::EntityId id, PlayerId owner) = 0;
  virtual void set_restriction(ecs::EntityId id, Audience audience) = 0;
  /// This tick's changes to the entity are not to be interpolated.
  virtual void jump(ecs::EntityId id) = 0;
  /// The game has changed who may see this entity, or this component of it; or this player's groups or view.
  virtual void reconsider(ecs::EntityId /*id*/) {}
  virtual void reconsider(ecs::EntityId /*id*/, const Type& /*type*/) {}
  virtual void reconsider(PlayerId /*player*/) {}

  // Only in a game that has a field with a tolerance.
  /// Before anything else.
  virtual void follow(const Lines& /*lines*/) {}
  /// The entity in this slot has new lines for this component.
  virtual void bend(std::uint32_t /*slot*/, const Type& /*type*/, std::span<const Bend> /*bends*/) {}
  /// Unless so, set() may be left out for a change that the lines cover.
  [[nodiscard]] virtual bool wants_every_point() const { return false; }

  /// Ends the tick: spawns, removals, moves between cells and changes of sight take effect. `sight` stays the same
  /// object.
  virtual void settle(const Sight& sight) = 0;
};

}  // namespace tickflock::detail
