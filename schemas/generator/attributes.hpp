#pragma once

#include <flatbuffers/reflection_generated.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// Helpers over flatc's description of a schema.
namespace tickflock::generator {

/// A mistake in the game's schema.
class SchemaError : public std::runtime_error {
 public:
  SchemaError(const std::string& where, const std::string& what) : std::runtime_error(where + ": " + what) {}
};

/// The value of a table's or field's attribute. flatc gives "0" to one that is written without a value.
template <class Definition>
std::optional<std::string> attribute(const Definition& definition, const char* key) {
  const auto* entry = definition.attributes() ? definition.attributes()->LookupByKey(key) : nullptr;
  if (entry == nullptr) return std::nullopt;
  return entry->value() ? entry->value()->str() : "0";
}

template <class Definition>
std::string short_name(const Definition& definition) {
  const std::string name = definition.name()->str();
  return name.substr(name.rfind('.') + 1);
}

template <class Definition>
std::string namespace_of(const Definition& definition) {
  const std::string name = definition.name()->str();
  const std::size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : name.substr(0, dot);
}

/// In the order declared, without the deprecated ones.
inline std::vector<const reflection::Field*> fields_of(const reflection::Object& object) {
  std::vector<const reflection::Field*> fields;
  for (const reflection::Field* field : *object.fields()) {
    if (!field->deprecated()) fields.push_back(field);
  }
  std::ranges::sort(fields, {}, &reflection::Field::id);
  return fields;
}

inline const reflection::Object& object_of(const reflection::Schema& schema, const reflection::Field& field) {
  return *schema.objects()->Get(static_cast<flatbuffers::uoffset_t>(field.type()->index()));
}

/// Null unless the field is an enum.
inline const reflection::Enum* enum_of(const reflection::Schema& schema, const reflection::Field& field) {
  const reflection::Type& type = *field.type();
  if (type.base_type() == reflection::Obj || type.index() < 0) return nullptr;
  return schema.enums()->Get(static_cast<flatbuffers::uoffset_t>(type.index()));
}

}  // namespace tickflock::generator
