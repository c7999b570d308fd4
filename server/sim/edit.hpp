#pragma once

#include <optional>
#include <string>
#include <tickflock/detail/any_world.hpp>
#include <vector>

namespace tickflock::sim {

/// A change that the operator makes to a running world. It travels as an input, so it is saved and recorded like one,
/// and takes effect just before the systems of its tick.
struct Edit {
  ecs::EntityId entity;
  /// The component that is replaced, as its place among the types. With none, the entity is destroyed.
  std::optional<std::size_t> type = std::nullopt;
  std::vector<std::uint8_t> table = {};
};

/// Empty unless one of the game's indices would refuse the edit now.
std::string why_refused(detail::AnyWorld& world, const Edit& edit);

void queue_edit(const Edit& edit, detail::InputQueue& inputs);
/// An edit does nothing if an earlier one has destroyed its entity, or has taken its key in an index.
void apply_edits(detail::AnyWorld& world, const detail::InputQueue& inputs);

}  // namespace tickflock::sim
