#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <stdexcept>
#include <tickflock/schema.hpp>

#include "schema_generated.h"

namespace tickflock {
namespace {

using detail::Coding;
using detail::max_entity_bytes;
using detail::max_fields;
using detail::max_input_fields;
using detail::max_replicated_components;
using detail::max_replicated_fields;

constexpr std::uint32_t length_bits = 6;
constexpr std::size_t max_slot_bytes = 4096;
constexpr std::size_t max_name_bytes = 256;
// A buffer may point at one string or table many times, so its size does not bound what reading it takes.
constexpr flatbuffers::uoffset_t max_schema_tables = 20'000;

bool is_float(Scalar type) { return type == Scalar::f32 || type == Scalar::f64; }

std::string name_of(const flatbuffers::String& name) {
  return std::string(name.string_view().substr(0, max_name_bytes));
}

std::pair<Coding, std::uint32_t> coding_of(const Field& field) {
  const auto bits = static_cast<std::uint32_t>(detail::scalar_bytes(field.type) * 8);
  if (field.angle_bits != 0) return {Coding::fixed, field.angle_bits};
  if (field.steps != 0) return {Coding::signed_varying, length_bits + 32};
  switch (field.type) {
    case Scalar::boolean:
      return {Coding::fixed, 1};
    case Scalar::i16:
    case Scalar::i32:
    case Scalar::i64:
      return {Coding::signed_varying, length_bits + bits};
    case Scalar::u16:
    case Scalar::u32:
    case Scalar::u64:
      return {Coding::unsigned_varying, length_bits + bits};
    case Scalar::text:
      return {Coding::text, 1 + length_bits + 16};
    default:
      return {Coding::fixed, bits};
  }
}

Field read_field(const wire::FieldInfo& info) {
  Field field;
  field.name = name_of(*info.name());
  field.type = static_cast<Scalar>(info.type());
  field.steps = info.steps();
  field.angle_bits = info.angle_bits();
  field.symbol = info.symbol();
  field.entity = info.entity();
  field.max_bytes = info.max_bytes();
  field.press = info.press();
  if (info.values() != nullptr) {
    for (const wire::EnumValue* value : *info.values())
      field.values.emplace_back(name_of(*value->name()), value->value());
  }
  field.layout = {info.slot(), info.slot_bytes(), info.slot_alignment(), info.offset(), info.default_bits()};
  return field;
}

std::string_view check_field(const Field& field) {
  const detail::FieldLayout& layout = field.layout;
  if (field.type > Scalar::text) return "has a type that this version does not know";
  if ((field.steps != 0 || field.angle_bits != 0) && !is_float(field.type)) return "is quantised but is no float";
  if (field.steps != 0 && !(field.steps >= 1e-9 && field.steps <= 1e9)) return "has steps outside 1e-9 to 1e9";
  if (field.angle_bits > 24) return "has an angle of more than 24 bits";
  if (layout.slot < 4 || layout.slot % 2 != 0 || layout.slot > max_slot_bytes || layout.slot_bytes > max_slot_bytes ||
      !std::has_single_bit(layout.slot_alignment) || layout.slot_alignment > 8 ||
      layout.slot_bytes % layout.slot_alignment != 0 ||
      layout.offset + detail::scalar_bytes(field.type) > layout.slot_bytes) {
    return "has an impossible place in its table";
  }
  return {};
}

// The members of a struct share one slot, and follow each other.
bool follows(const Field& before, const Field& field) {
  if (before.layout.slot != field.layout.slot) return before.layout.slot < field.layout.slot;
  return before.layout.slot_bytes == field.layout.slot_bytes && before.type != Scalar::text &&
         field.type != Scalar::text;
}

std::string check_real_time(const Type& type) {
  if (type.predict && !type.replicated()) return type.name + " is predicted, so it must be replicated";
  const auto text = std::ranges::find(type.fields, Scalar::text, &Field::type);
  if (text == type.fields.end() || (!type.predict && type.role != Role::input)) return {};
  return type.name + "." + text->name + " is a string, which is too large to send in every tick; use " +
         (type.predict ? "a component that is not predicted" : "a command");
}

std::string read_type(const wire::TypeInfo& info, Type& type) {
  type.name = name_of(*info.name());
  type.role = static_cast<Role>(info.role());
  type.audience = static_cast<Audience>(info.audience());
  type.restriction = static_cast<Audience>(info.restriction());
  type.position = info.position();
  type.owner = info.owner();
  type.predict = info.predict();
  type.layout.protocol = info.protocol();
  if (type.role > Role::input || type.audience > Audience::server || type.restriction > Audience::server) {
    return type.name + " is of a kind that this version does not know";
  }
  if (info.fields()->size() > max_fields) return type.name + " has more than " + std::to_string(max_fields) + " fields";
  for (const wire::FieldInfo* field_info : *info.fields()) {
    Field field = read_field(*field_info);
    std::string_view problem = check_field(field);
    if (problem.empty() && !type.fields.empty() && !follows(type.fields.back(), field)) problem = "is out of order";
    if (!problem.empty()) return type.name + "." + field.name + " " + std::string(problem);
    std::tie(field.layout.coding, field.layout.max_bits) = coding_of(field);
    type.fields.push_back(std::move(field));
  }
  const auto has_steps = [&](std::size_t at) {
    return at < type.fields.size() && type.fields[at].steps != 0 && type.fields[at].angle_bits == 0;
  };
  if (type.position &&
      !(type.role == Role::component && type.audience == Audience::all && has_steps(0) && has_steps(1))) {
    return type.name + " is the position, so it must be replicated to all and begin with two floats that have steps";
  }
  if (type.owner && (type.fields.empty() || type.fields[0].type != Scalar::u32)) {
    return type.name + " is the owner, so it must begin with a uint for the player";
  }
  return check_real_time(type);
}

}  // namespace

std::size_t detail::scalar_bytes(Scalar type) {
  static constexpr std::array<std::uint8_t, 12> sizes{1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 4};
  return sizes.at(static_cast<std::size_t>(type));
}

std::optional<Schema> detail::parse_schema(Bytes bytes, std::string& error) {
  Schema schema;
  schema.layout_.bytes.assign(bytes.begin(), bytes.end());  // also aligns them
  flatbuffers::Verifier verifier(schema.layout_.bytes.data(), schema.layout_.bytes.size(), 8, max_schema_tables);
  if (bytes.empty() || !wire::VerifyGameSchemaBuffer(verifier)) {
    error = "the schema is damaged or too large";
    return std::nullopt;
  }
  const wire::GameSchema& root = *wire::GetGameSchema(schema.layout_.bytes.data());
  schema.name_ = name_of(*root.name());
  error = root.types()->size() > max_types ? "it has more than " + std::to_string(max_types) + " types" : "";
  for (const wire::TypeInfo* info : *root.types()) {
    if (error.empty()) error = read_type(*info, schema.types_.emplace_back());
  }
  if (error.empty()) error = schema.number_components();
  if (error.empty()) error = schema.number_inputs();
  if (!error.empty()) return std::nullopt;
  return schema;
}

std::string Schema::number_components() {
  std::size_t entity_bits = length_bits + 53;
  for (std::size_t index = 0; index < types_.size(); ++index) {
    Type& type = types_[index];
    if (!type.replicated()) continue;
    if (type.position && position_) return type.name + " and " + types_[*position_].name + " are both the position";
    if (type.position) position_ = index;
    if (type.owner) owner_ = index;
    type.layout.component = layout_.components.size();
    type.layout.first_word = layout_.word_count;
    layout_.components.push_back(index);
    layout_.word_count += type.fields.size();
    if (layout_.components.size() > max_replicated_components || layout_.word_count > max_replicated_fields) {
      return type.name + " passes the limit of " + std::to_string(max_replicated_components) +
             " replicated components or " + std::to_string(max_replicated_fields) + " replicated fields";
    }
    if (type.predict) layout_.predicted |= std::uint64_t{1} << type.layout.component;
    for (const Field& field : type.fields) {
      entity_bits += field.layout.max_bits + (field.type == Scalar::text ? field.max_bytes * 8 : 0);
      if (entity_bits + max_replicated_components > max_entity_bytes * 8) {
        return type.name + "." + field.name + " lets an entity grow past " + std::to_string(max_entity_bytes) +
               " bytes; lower max_bytes, or send long texts as events";
      }
    }
  }
  return {};
}

std::string Schema::number_inputs() {
  for (std::size_t index = 0; index < types_.size(); ++index) {
    Type& type = types_[index];
    if (type.role != Role::input) continue;
    type.layout.first_word = layout_.input_word_count;
    layout_.inputs.push_back(index);
    layout_.input_word_count += type.fields.size();
    if (layout_.input_word_count > max_input_fields)
      return type.name + " passes the limit of " + std::to_string(max_input_fields) + " fields in a game's inputs";
  }
  return {};
}

const Type* Schema::find(std::string_view name) const {
  const auto found = std::ranges::find(types_, name, &Type::name);
  return found == types_.end() ? nullptr : &*found;
}

Schema detail::trusted_schema(Bytes bytes) {
  std::string error;
  std::optional<Schema> schema = parse_schema(bytes, error);
  if (!schema) throw std::logic_error("a generated schema does not parse, so build it again: " + error);
  return std::move(*schema);
}

}  // namespace tickflock
