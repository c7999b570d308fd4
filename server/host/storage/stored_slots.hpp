#pragma once

#include <tickflock/ecs/detail/core.hpp>

#include "server/host/storage/frames.hpp"

// What a reader checks of the slots that a file names. Any number may be asked about.
namespace tickflock::storage {

inline bool is_alive(const ecs::detail::Slots& world, std::uint32_t slot) {
  return slot < world.generations.size() && (world.generations[slot] & ecs::detail::Core::dead_bit) == 0;
}

/// It has been used, and has no living entity.
inline bool is_dead(const ecs::detail::Slots& world, std::uint32_t slot) {
  return slot < world.generations.size() && !is_alive(world, slot);
}

/// Its entity is alive, or is destroyed but still held.
inline bool exists(const ecs::detail::Slots& world, std::uint32_t slot) {
  const bool is_zombie = slot / 64 < world.zombies.size() && ((world.zombies[slot / 64] >> (slot % 64)) & 1U) != 0;
  return is_zombie || is_alive(world, slot);
}

/// Throws BadFile unless each of the slots passes the test, which is one of the above.
template <class Set, class Test>
void require_all(const Set& slots, Test test, const ecs::detail::Slots& world) {
  bool sound = true;
  ecs::detail::for_each_slot(slots, [&](std::uint32_t slot) { sound = sound && test(world, slot); });
  require(sound, "it refers to an entity that it does not have");
}

}  // namespace tickflock::storage
