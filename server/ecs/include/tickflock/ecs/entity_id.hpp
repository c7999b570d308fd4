#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace tickflock::ecs {

/// A context holds at most this many entities at once.
inline constexpr std::uint32_t max_entities = (1U << 24U) - 1;

/// Names an entity without its context, for storing in a component. It never comes to mean another entity.
///
/// The value is `generation << 24 | slot + 1`: 0 is no entity, and 53 bits keep it exact in JSON.
struct EntityId {
  static constexpr unsigned slot_bits = 24;
  static constexpr std::uint32_t max_generation = (1U << 29U) - 1;

  std::uint64_t value = 0;

  [[nodiscard]] static constexpr EntityId of(std::uint32_t slot, std::uint32_t generation) {
    return {(std::uint64_t{generation} << slot_bits) | (slot + 1)};
  }
  [[nodiscard]] constexpr std::uint32_t slot() const { return static_cast<std::uint32_t>(value & max_entities) - 1; }
  [[nodiscard]] constexpr std::uint64_t generation() const { return value >> slot_bits; }

  constexpr explicit operator bool() const { return value != 0; }
  friend constexpr auto operator<=>(const EntityId&, const EntityId&) = default;
};

}  // namespace tickflock::ecs

template <>
struct std::hash<tickflock::ecs::EntityId> {
  std::size_t operator()(tickflock::ecs::EntityId id) const noexcept { return std::hash<std::uint64_t>{}(id.value); }
};
