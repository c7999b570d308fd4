#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <tickflock/ecs/detail/core.hpp>
#include <vector>

namespace tickflock::detail {

/// For each of a component's fields, some entities' values in slot order: a scalar's bytes, or a text or a packed
/// compound after its 32-bit length.
using FieldValues = std::vector<std::vector<std::uint8_t>>;

/// A copy of a Game context as plain bytes, safe to hand to another thread.
struct WorldImage {
  struct Column {
    ecs::detail::SlotSet slots;
    FieldValues fields;
  };

  struct Component {
    /// False for a type that is no component, and for one that the game gained after the image was saved.
    bool known = false;
    /// The second is what `last_removed` gives.
    Column present, removed;
  };

  ecs::detail::Slots slots;
  /// One for each of the schema's types.
  std::vector<Component> components;
};

/// How to read a Game context without knowing its types.
struct Imager {
  struct Component {
    /// Its index in the schema's types, and in the context's.
    std::size_t type, pool;
    /// Every one of the slots must have a value.
    void (*copy_out)(const ecs::detail::Column& values, const ecs::detail::SparseSlots& slots, FieldValues& fields);
  };

  /// Reuses the image's memory.
  void capture(WorldImage& image) const;

  ecs::detail::Core& core;
  std::span<const Component> components;
  std::size_t type_count;
  /// How many of the context's first collectors are replication's.
  std::size_t mirrors;
};

/// Gives each field this many bytes, and says where they start.
void make_room(FieldValues& fields, std::span<const std::size_t> sizes, std::span<std::uint8_t*> starts);
void append_with_length(std::vector<std::uint8_t>& values, std::string_view bytes);

}  // namespace tickflock::detail
