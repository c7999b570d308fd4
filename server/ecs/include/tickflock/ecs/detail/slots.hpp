#pragma once

#include <cstdint>
#include <string>
#include <tickflock/ecs/detail/bitset.hpp>
#include <vector>

namespace tickflock::ecs::detail {

/// A set of slots as plain words: slot N is bit N % 64 of word N / 64. Zeros at the end may be left out.
using SlotSet = std::vector<std::uint64_t>;

template <class Visit>
[[gnu::always_inline]] inline void for_each_slot(const SlotSet& set, Visit&& visit) {
  for (std::uint32_t index = 0; index < set.size(); ++index)
    for_each_bit(set[index], [&](std::uint32_t low) { visit((index * 64) + low); });
}

inline std::size_t count_slots(const SlotSet& set) {
  std::size_t count = 0;
  for (const std::uint64_t word : set) count += static_cast<std::size_t>(std::popcount(word));
  return count;
}

/// One word of a set of slots.
struct SlotBits {
  std::uint32_t index;
  std::uint64_t bits;
  friend bool operator==(const SlotBits&, const SlotBits&) = default;
};

/// A set of slots as those of its words that are not empty, in order. Its size does not depend on the highest slot.
using SparseSlots = std::vector<SlotBits>;

template <class Visit>
[[gnu::always_inline]] inline void for_each_slot(const SparseSlots& set, Visit&& visit) {
  for (const SlotBits word : set) for_each_bit(word.bits, [&](std::uint32_t low) { visit((word.index * 64) + low); });
}

std::size_t count_slots(const SparseSlots& set);
/// Reuses the memory of `to`.
void make_sparse(const SlotSet& from, SparseSlots& to);

/// All of a context's state but its components: what decides ids, order, and the next batch of each reactive system.
struct Slots {
  struct Collected {
    std::string collector;
    SlotSet slots;
  };

  /// For each slot that was ever used. Core::dead_bit is set unless it is alive.
  std::vector<std::uint32_t> generations;
  std::vector<std::uint64_t> creation_indices;
  std::uint64_t next_creation_index = 0;
  /// Destroyed, but still held.
  SlotSet zombies;
  std::vector<Collected> collected;
};

/// What Slots says of some of the slots.
struct Lives {
  SparseSlots slots;
  /// One for each of those.
  std::vector<std::uint32_t> generations;
  std::vector<std::uint64_t> creation_indices;
  std::uint64_t next_creation_index = 0;
  SparseSlots zombies;
};

}  // namespace tickflock::ecs::detail
