#pragma once

#include <array>

#include "attributes.hpp"
#include "source_map.hpp"

// A game may have declared an attribute for its own tools before Tickflock took the same name. It stays the game's.
namespace tickflock::generator {

/// Those that the first release did not have.
inline constexpr std::array<std::string_view, 12> later_attributes{
    "input", "predict",      "press",        "max_items", "optional",   "rotation",
    "was",   "room_options", "join_options", "job",       "job_result", "tolerance"};

/// Blanks their names in flatc's description, so that the generator does not find them. Its bytes must be writable.
inline void hide_own_attributes(const reflection::Schema& schema, const SourceMap& map) {
  const auto hide_in = [&map](const auto& definition) {
    if (definition.attributes() == nullptr) return;
    for (const reflection::KeyValue* entry : *definition.attributes()) {
      const std::string name = entry->key()->str();
      if (std::ranges::count(later_attributes, name) != 0 && map.declares_attribute(name))
        std::fill_n(const_cast<char*>(entry->key()->data()), name.size(), ' ');
    }
  };
  for (const Object* object : *schema.objects()) {
    hide_in(*object);
    for (const reflection::Field* field : *object->fields()) hide_in(*field);
  }
}

}  // namespace tickflock::generator
