#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <tickflock/ecs/detail/slots.hpp>
#include <vector>

namespace tickflock::detail {

/// A copy of a Game context as plain bytes, quick to take and safe to hand to another thread.
struct WorldImage {
  struct Column {
    ecs::detail::SlotSet slots;
    /// For each field, its values in slot order: a scalar's bytes, or a text or a packed compound after its 32-bit
    /// length.
    std::vector<std::vector<std::uint8_t>> fields;

    /// Gives each field this many bytes, and says where they start.
    void make_room(std::span<const std::size_t> sizes, std::span<std::uint8_t*> starts);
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

  void set_type_count(std::size_t count);
};

void append_with_length(std::vector<std::uint8_t>& values, std::string_view bytes);

}  // namespace tickflock::detail
