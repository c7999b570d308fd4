#pragma once

#include <cstdint>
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

inline void append_with_length(std::vector<std::uint8_t>& values, std::string_view bytes) {
  const auto length = static_cast<std::uint32_t>(bytes.size());
  const auto* first = reinterpret_cast<const std::uint8_t*>(&length);
  values.insert(values.end(), first, first + sizeof length);
  values.insert(values.end(), bytes.begin(), bytes.end());
}

}  // namespace tickflock::detail
