#pragma once

#include <flatbuffers/reflection_generated.h>

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// Helpers over flatc's description of a schema.
namespace tickflock::generator {

using Object = reflection::Object;

/// What a message is about: a name, and the "file:line" where it is written.
struct Where {
  std::string place, name;
};

/// A mistake in the game's schema.
class SchemaError : public std::runtime_error {
 public:
  SchemaError(const Where& where, const std::string& what)
      : std::runtime_error(where.place + ": error: " + (where.name.empty() ? "" : where.name + ": ") + what) {}
};

/// The value of a table's or field's attribute. flatc gives "0" to one that is written without a value.
template <class Definition>
std::optional<std::string> attribute(const Definition& definition, const char* key) {
  if (definition.attributes() == nullptr) return std::nullopt;
  // One by one, since hide_own_attributes() leaves the names unsorted.
  for (const reflection::KeyValue* entry : *definition.attributes()) {
    if (entry->key()->string_view() == key) return entry->value() ? entry->value()->str() : "0";
  }
  return std::nullopt;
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

/// The attributes that say what a table is, in the order of the enum Role.
inline constexpr std::array role_names{"component",    "command",      "event", "input",
                                       "room_options", "join_options", "job",   "job_result"};

template <class Definition, class Keys = std::initializer_list<const char*>>
void forbid(const Where& where, const Definition& definition, const Keys& keys, const char* reason) {
  for (const char* key : keys) {
    if (attribute(definition, key)) throw SchemaError(where, std::string("(") + key + ") " + reason);
  }
}

template <class Definition, class Keys = std::initializer_list<const char*>>
void forbid_values(const Where& where, const Definition& definition, const Keys& keys) {
  for (const char* key : keys) {
    if (attribute(definition, key).value_or("0") != "0")
      throw SchemaError(where, std::string("(") + key + ") takes no value");
  }
}

/// The parts of a text between any of these separators.
inline std::vector<std::string> split(const std::string& text, const char* separators) {
  std::vector<std::string> parts;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != std::string::npos;
       at += parts.back().size())
    parts.push_back(text.substr(at, text.find_first_of(separators, at) - at));
  return parts;
}

/// What `was` lists.
template <class Definition>
std::vector<std::string> earlier_names(const Definition& definition) {
  return split(attribute(definition, "was").value_or(""), ", ");
}

inline bool has_role(const Object& object) {
  return std::ranges::any_of(role_names, [&](const char* role) { return attribute(object, role).has_value(); });
}

/// Whether the schema says that it may be absent. flatc calls every field optional that is not a scalar.
inline bool is_optional(const reflection::Field& field) {
  return field.type()->base_type() < reflection::String ? field.optional() : attribute(field, "optional").has_value();
}

/// In the order declared, without the deprecated ones and those that flatc adds for a union's tag.
inline std::vector<const reflection::Field*> fields_of(const Object& object) {
  std::vector<const reflection::Field*> fields;
  for (const reflection::Field* field : *object.fields()) {
    const bool is_tag =
        field->type()->base_type() == reflection::UType || field->type()->element() == reflection::UType;
    if (!field->deprecated() && !is_tag) fields.push_back(field);
  }
  std::ranges::sort(fields, {}, &reflection::Field::id);
  return fields;
}

/// Without NONE.
inline std::vector<const reflection::EnumVal*> members_of(const reflection::Enum& one_of) {
  std::vector<const reflection::EnumVal*> members;
  for (const reflection::EnumVal* member : *one_of.values()) {
    if (member->value() != 0) members.push_back(member);
  }
  return members;
}

/// The lines of its /// comment.
template <class Definition>
std::vector<std::string> comment_of(const Definition& definition) {
  std::vector<std::string> lines;
  for (flatbuffers::uoffset_t at = 0; definition.documentation() && at < definition.documentation()->size(); ++at)
    lines.push_back(definition.documentation()->Get(at)->str());
  return lines;
}

}  // namespace tickflock::generator
