#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <stdexcept>
#include <tickflock/schema.hpp>

#include "schemas/field_reader.hpp"

namespace tickflock {
namespace {

using detail::max_entity_bytes;
using detail::max_input_fields;
using detail::max_replicated_components;
using detail::max_replicated_fields;

// A buffer may point at one string or table many times, so its size does not bound what reading it takes.
constexpr flatbuffers::uoffset_t max_schema_tables = 20'000;

std::string check_real_time(const Type& type) {
  if (type.predict && !type.replicated()) return type.name + " is predicted, so it must be replicated";
  if (type.predict && type.audience == Audience::chosen)
    return type.name + " is predicted, so it must be replicated to all or to its owner";
  const auto large = std::ranges::find_if(type.fields, detail::has_bytes);
  if (large == type.fields.end() || (!type.predict && type.role != Role::input)) return {};
  return type.name + "." + large->name + (large->compound() ? " is a compound" : " is a string") +
         ", which is too large to send in every tick; use " +
         (type.predict ? "a component that is not predicted" : "a command");
}

std::string read_type(const wire::TypeInfo& info, detail::FieldReader& fields, Type& type) {
  type.name = detail::name_of(*info.name());
  type.role = static_cast<Role>(info.role());
  type.audience = static_cast<Audience>(info.audience());
  type.restriction = static_cast<Audience>(info.restriction());
  type.position = info.position();
  type.owner = info.owner();
  type.predict = info.predict();
  type.ground = {info.ground_x(), info.ground_y()};
  type.was = detail::names_of(info.was());
  type.layout.protocol = info.protocol();
  if (type.role > Role::job_result || type.audience > Audience::server || type.restriction > Audience::server) {
    return type.name + " is of a kind that this version does not know";
  }
  if (info.chosen() && type.audience == Audience::owner) type.audience = Audience::chosen;
  if (std::string problem = fields.read(info, type); !problem.empty()) return problem;
  const auto has_steps = [&](std::size_t at) {
    return at < type.fields.size() && type.fields[at].steps != 0 && type.fields[at].angle_bits == 0;
  };
  if (type.position && !(type.role == Role::component && type.audience == Audience::all &&
                         std::ranges::all_of(type.ground, has_steps))) {
    return type.name +
           " is the position, so it must be replicated to all, and its ground must be two floats with steps";
  }
  if (type.owner && (type.fields.empty() || type.fields[0].type != Scalar::u32)) {
    return type.name + " is the owner, so it must begin with a uint for the player";
  }
  return check_real_time(type);
}

}  // namespace

std::size_t detail::max_bits_of(const Type& type) {
  std::size_t bits = 0;
  for (const Field& field : type.fields) bits += field.layout.max_bits + (field.max_bytes * 8);
  return bits;
}

std::size_t detail::scalar_bytes(Scalar type) {
  static constexpr std::array<std::uint8_t, 12> sizes{1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 4};
  return sizes.at(static_cast<std::size_t>(std::min(type, Scalar::text)));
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
  FieldReader fields(root);
  schema.members_ = fields.members();
  error = root.types()->size() > max_types ? "it has more than " + std::to_string(max_types) + " types" : "";
  schema.types_.reserve(root.types()->size());
  for (const wire::TypeInfo* info : *root.types()) {
    if (error.empty()) error = read_type(*info, fields, schema.types_.emplace_back());
  }
  if (error.empty()) error = schema.number_components();
  if (error.empty()) error = schema.number_inputs();
  if (!error.empty()) return std::nullopt;
  return schema;
}

std::string Schema::number_components() {
  std::size_t entity_bytes = 0;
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
    number_lines(type);
    if (type.predict) layout_.predicted |= std::uint64_t{1} << type.layout.component;
    if (type.audience != Audience::all) layout_.secrets |= std::uint64_t{1} << type.layout.component;
    for (const Field& field : type.fields) {
      entity_bytes += field.max_bytes;
      if (entity_bytes > max_entity_bytes) {
        return type.name + "." + field.name + " lets an entity grow past " + std::to_string(max_entity_bytes) +
               " bytes; lower max_items or max_bytes";
      }
    }
  }
  return {};
}

// A velocity is kept to about 1/128 of the tolerance. Its rounding alone then ends no line in under 200 ticks or so.
void Schema::number_lines(Type& type) {
  type.layout.first_line = layout_.line_count;
  for (Field& field : type.fields) {
    if (field.tolerance == 0) continue;
    field.layout.line = static_cast<std::uint8_t>(type.layout.line_count++);
    field.layout.fraction_bits = static_cast<std::uint8_t>(8 - std::min<unsigned>(8, std::bit_width(field.tolerance)));
    layout_.lined |= std::uint64_t{1} << type.layout.component;
  }
  layout_.line_count += type.layout.line_count;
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

const Type* detail::options_type(const Schema& schema, Role role) {
  const auto found = std::ranges::find(schema.types(), role, &Type::role);
  return found == schema.types().end() ? nullptr : &*found;
}

Schema detail::trusted_schema(Bytes bytes) {
  std::string error;
  std::optional<Schema> schema = parse_schema(bytes, error);
  if (!schema) throw std::logic_error("a generated schema does not parse, so build it again: " + error);
  return std::move(*schema);
}

}  // namespace tickflock
