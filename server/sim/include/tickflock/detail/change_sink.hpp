#pragma once

#include <string_view>
#include <tickflock/detail/quantise.hpp>
#include <tickflock/ecs/entity_id.hpp>

namespace tickflock::detail {

/// Where the replication systems report a tick's changes.
class ChangeSink {
 public:
  ChangeSink() = default;
  ChangeSink(const ChangeSink&) = delete;
  ChangeSink& operator=(const ChangeSink&) = delete;
  virtual ~ChangeSink() = default;

  /// The word for a text, to be passed to the next set().
  virtual Word acquire(const Field& field, std::string_view text) = 0;
  /// The entity has this component, with a word for each field.
  virtual void set(ecs::EntityId id, const Type& type, const Word* words) = 0;
  virtual void unset(ecs::EntityId id, const Type& type) = 0;
  virtual void set_owner(ecs::EntityId id, PlayerId owner) = 0;
  virtual void set_restriction(ecs::EntityId id, Audience audience) = 0;
  /// This tick's changes to the entity are not to be interpolated.
  virtual void jump(ecs::EntityId id) = 0;
  /// Ends the tick: spawns, removals and moves between cells take effect.
  virtual void settle() = 0;
};

}  // namespace tickflock::detail
