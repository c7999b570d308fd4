#pragma once

#include <algorithm>
#include <cctype>
#include <optional>
#include <string_view>
#include <tickflock/schema.hpp>

// A *path* names a field inside a component, such as "lines.name". People type them in any case.
namespace tickflock::admin {

inline bool is_same_word(std::string_view one, std::string_view other) {
  return std::ranges::equal(one, other,
                            [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

/// What is left of a path inside the field of this name. It is empty if the path takes in the whole field, and nothing
/// if it leads elsewhere. A type's own fields can have dots in their names.
inline std::optional<std::string_view> path_below(std::string_view name, std::string_view path) {
  const auto is_inside = [](std::string_view inner, std::string_view outer) {
    return inner.size() > outer.size() && inner[outer.size()] == '.' &&
           is_same_word(inner.substr(0, outer.size()), outer);
  };
  if (path.empty() || is_same_word(name, path) || is_inside(name, path)) return "";
  if (is_inside(path, name)) return path.substr(name.size() + 1);
  return std::nullopt;
}

/// An enum's values or flags. Empty for any other field.
inline const auto& named_values_of(const Field& field) { return field.flags.empty() ? field.values : field.flags; }

/// Whether a typed value is the JSON of a list or a table.
inline bool is_whole_compound(std::string_view value) { return value.starts_with('[') || value.starts_with('{'); }

}  // namespace tickflock::admin
