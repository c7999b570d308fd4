#include "describe_fields.hpp"

#include <flatbuffers/util.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <tickflock/schema.hpp>

namespace tickflock::generator {
namespace {

using wire::ScalarType;

constexpr double default_max_bytes = 64, max_text_bytes = 60'000;
constexpr double default_max_items = 256;
/// A rotation is then right to a tenth of a degree.
constexpr double default_rotation_steps = 1024;
/// Of tables that lead to each other. It only guards the generator's stack.
constexpr unsigned max_chain = 1000;

std::optional<double> number(const Where& where, const reflection::Field& field, const char* key, double min,
                             double max) {
  const auto text = attribute(field, key);
  if (!text) return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), value);
  if (error != std::errc() || end != text->data() + text->size() || !(value >= min && value <= max)) {
    throw SchemaError(where, std::string("(") + key + ") needs a number from " + flatbuffers::NumToString(min) +
                                 " to " + flatbuffers::NumToString(max));
  }
  return value;
}

bool is_float(reflection::BaseType base) { return base == reflection::Float || base == reflection::Double; }

void require_quaternion(const Where& where, const Object* object) {
  const auto fields = object != nullptr ? fields_of(*object) : std::vector<const reflection::Field*>();
  if (fields.size() != 4 ||
      !std::ranges::all_of(fields, [](auto* field) { return is_float(field->type()->base_type()); }))
    throw SchemaError(where, "(rotation) applies only to a struct or a table of four floats");
}

/// Those of a struct or a table that `require_quaternion` has passed.
void number_rotation(std::span<const std::unique_ptr<wire::FieldInfoT>> fields) {
  std::uint8_t part = 0;
  for (const auto& field : fields.last(4)) field->rotation = ++part;
}

void set_size(wire::FieldInfoT& info, std::size_t bytes, std::size_t alignment) {
  info.slot_bytes = static_cast<std::uint16_t>(bytes);
  info.slot_alignment = static_cast<std::uint8_t>(alignment);
}

/// What is not in its table itself has an offset there.
void set_size_of_offset(wire::FieldInfoT& info) {
  set_size(info, sizeof(flatbuffers::uoffset_t), sizeof(flatbuffers::uoffset_t));
}

void add_enum(const reflection::Enum& values, wire::FieldInfoT& info) {
  auto& list = attribute(values, "bit_flags") ? info.flags : info.values;
  for (const reflection::EnumVal* value : *values.values()) {
    wire::EnumValueT& entry = *list.emplace_back(std::make_unique<wire::EnumValueT>());
    entry.name = value->name()->str();
    entry.value = value->value();
  }
}

/// Each name that "outer.inner" may have had.
std::vector<std::string> join_earlier_names(const wire::FieldInfoT& outer, const wire::FieldInfoT& inner) {
  const auto all_names = [](const wire::FieldInfoT& info) {
    std::vector<std::string> names{info.name};
    names.insert(names.end(), info.was.begin(), info.was.end());
    return names;
  };
  std::vector<std::string> joined;
  for (const std::string& first : all_names(outer)) {
    for (const std::string& second : all_names(inner)) joined.push_back(first + "." + second);
  }
  joined.erase(joined.begin());
  return joined;
}

/// Nothing unless the field states one.
std::optional<std::uint16_t> tolerance_of(const Where& where, const reflection::Field& field) {
  const auto steps = number(where, field, "tolerance", 1, std::numeric_limits<std::uint16_t>::max());
  if (steps && *steps != std::floor(*steps))
    throw SchemaError(where, "(tolerance) counts steps, so it is a whole number");
  return steps ? std::optional(static_cast<std::uint16_t>(*steps)) : std::nullopt;
}

/// `members` are what a table's field has been flattened into. A struct's members may state tolerances of their own.
/// Since that struct may serve in a command or a list too, those are passed over wherever they cannot apply.
void settle_tolerances(const Where& where, const reflection::Field& field, const wire::TypeInfoT& type,
                       std::span<const std::unique_ptr<wire::FieldInfoT>> members) {
  const bool is_replicated = type.role == wire::Role::Component && type.audience != wire::Audience::Server;
  if (!is_replicated) forbid(where, field, {"tolerance"}, "applies only in a component that is replicated");
  bool has_one = false;
  for (const auto& member : members) {
    if (!is_replicated || (member->steps == 0 && member->angle_bits == 0)) member->tolerance = 0;
    has_one = has_one || member->tolerance != 0;
  }
  if (has_one) return;
  forbid(where, field, {"tolerance"},
         "applies only to a float with (steps) or (angle), or to a struct of them, and not to a compound");
}

}  // namespace

void FieldDescriber::describe(const Object& table, wire::TypeInfoT& type) {
  const bool is_sent_exactly = type.role != wire::Role::Component && type.role != wire::Role::Input;
  const bool is_rotation = attribute(table, "rotation").has_value();
  if (is_rotation) require_quaternion(source_.where(table), &table);
  for (const reflection::Field* field : fields_of(table)) {
    const Written written = check(table, *field, {.steps = is_rotation ? default_rotation_steps : 0});
    if (type.role != wire::Role::Input) forbid(written.where, *field, {"press"}, "applies only in an (input)");
    if (is_sent_exactly) {
      forbid(written.where, *field, {"steps", "angle", "symbol"},
             "does not apply to a command or an event, nor to options or jobs, which are all kept exactly");
    }
    const std::size_t first = type.fields.size();
    add_flattened(written, nullptr, type.fields);
    settle_tolerances(written.where, *field, type, std::span(type.fields).subspan(first));
    if (type.role == wire::Role::Event && type.fields.back()->type == ScalarType::Text)
      type.fields.back()->unlimited = !attribute(*field, "max_bytes");
  }
  if (is_rotation) number_rotation(type.fields);
}

FieldDescriber::Written FieldDescriber::check(const Object& owner, const reflection::Field& field,
                                              Precision outer) const {
  const Where where = source_.where(owner, field.name()->str());
  const ValueType type = source_.type_of(*field.type());
  const bool is_list = field.type()->base_type() == reflection::Vector;
  forbid(where, field, role_names, "belongs on the table, not on a field");
  forbid(where, field, {"replicate", "position", "owner", "restrict", "unique", "cleanup", "predict"},
         "belongs on the table, not on a field");
  forbid_values(where, field, {"symbol", "entity", "press", "rotation", "optional"});
  if (type.object != nullptr) forbid(where, field, {"press"}, "does not apply to a struct or a table");
  if (!is_float(type.base) && (type.object == nullptr || type.is_table()))
    forbid(where, field, {"steps", "angle"}, "applies only to a float or a double, or to a struct of them");
  if (type.base != reflection::String && !type.is_union())
    forbid(where, field, {"max_bytes"}, "applies only to a string");
  if (field.type()->base_type() != reflection::String) forbid(where, field, {"symbol"}, "applies only to a string");
  if (type.base != reflection::ULong || type.values != nullptr)
    forbid(where, field, {"entity"}, "applies only to a ulong");
  if (!is_list) forbid(where, field, {"max_items"}, "applies only to a list");
  if (!owner.is_struct() && !has_role(owner))
    forbid(where, field, {"tolerance"}, "does not apply inside a compound, which is always sent exactly");
  if (owner.is_struct()) forbid(where, field, {"optional"}, "does not apply inside a struct");
  if (field.type()->base_type() != reflection::String && field.type()->base_type() != reflection::Obj)
    forbid(where, field, {"optional"}, "applies only to a string, a struct or a table; give a number the default null");

  Precision precision{outer.steps, outer.angle_bits, attribute(field, "rotation").has_value()};
  const auto steps = number(where, field, "steps", 0.001, 1e9);
  const auto angle = number(where, field, "angle", 2, 1U << 24U);
  if (precision.is_rotation) {
    require_quaternion(where, type.object);
    precision = {default_rotation_steps, 0, true};
  }
  if (steps && angle) throw SchemaError(where, "has both (steps) and (angle); keep one");
  if (steps || angle) {
    precision.steps = steps.value_or(0);
    precision.angle_bits = angle ? static_cast<std::uint8_t>(std::countr_zero(static_cast<unsigned>(*angle))) : 0;
  }
  if (angle && *angle != (1U << precision.angle_bits))
    throw SchemaError(where, "(angle) must be a power of two, such as 256");
  return {owner, field, where, precision};
}

// The members of a struct all have the place in the table that the outermost struct has, and an offset in that.
void FieldDescriber::add_flattened(const Written& written, const wire::FieldInfoT* outer, Fields& fields) {
  const bool has_members = source_.is_flattened(written.field);
  const Object* structure = source_.type_of(*written.field.type()).object;
  wire::FieldInfoT info = describe_field(written, has_members);
  info.tolerance = tolerance_of(written.where, written.field).value_or(outer != nullptr ? outer->tolerance : 0);
  if (outer != nullptr) {
    info.was = join_earlier_names(*outer, info);
    info.name = outer->name + "." + info.name;
    info.slot = outer->slot;
    info.offset += outer->offset;
    set_size(info, outer->slot_bytes, outer->slot_alignment);
  }
  if (fields.size() > detail::max_fields)
    throw SchemaError(written.where, "its table has more than " + std::to_string(detail::max_fields) + " fields");
  if (!has_members) {
    fields.push_back(std::make_unique<wire::FieldInfoT>(std::move(info)));
    return;
  }
  for (const reflection::Field* member : fields_of(*structure))
    add_flattened(check(*structure, *member, written.precision), &info, fields);
  if (written.precision.is_rotation) number_rotation(fields);
}

wire::FieldInfoT FieldDescriber::describe_field(const Written& written, bool is_flattened) {
  const reflection::Field& field = written.field;
  const ValueType type = source_.type_of(*field.type());
  wire::FieldInfoT info;
  if (is_flattened) {
    set_size(info, static_cast<std::size_t>(type.object->bytesize()),
             static_cast<std::size_t>(type.object->minalign()));
  } else {
    info = describe_value(written, type);
  }
  const bool is_scalar = field.type()->base_type() < reflection::String;
  if (field.type()->base_type() == reflection::Vector) {
    info = describe_list(written, std::move(info));
  } else if (field.type()->base_type() == reflection::Array) {
    const std::size_t length = field.type()->fixed_length();
    const std::size_t bytes = length * info.slot_bytes;
    const std::size_t alignment = info.slot_alignment;
    info = wrap(ScalarType::Array, std::move(info));
    info.max_items = static_cast<std::uint32_t>(length);
    set_size(info, bytes, alignment);
  } else if (is_optional(field) || source_.is_boxed(written.owner, field)) {
    info = wrap(ScalarType::Optional, std::move(info));
  } else if (is_scalar) {
    info.default_bits = source_.default_bits(written.owner, field);
  }
  info.name = field.name()->str();
  info.was = earlier_names(field);
  info.press = attribute(field, "press").has_value();
  (written.owner.is_struct() ? info.offset : info.slot) = field.offset();
  return info;
}

wire::FieldInfoT FieldDescriber::describe_list(const Written& written, wire::FieldInfoT item) {
  const auto limit = number(written.where, written.field, "max_items", 1, detail::max_list_items);
  if (limit && *limit * item.slot_bytes >= detail::max_compound_bytes) {
    throw SchemaError(written.where, "so many items do not fit in " + std::to_string(detail::max_compound_bytes) +
                                         " bytes; lower max_items to " +
                                         std::to_string((detail::max_compound_bytes - 1) / item.slot_bytes));
  }
  wire::FieldInfoT list = wrap(ScalarType::List, std::move(item));
  list.max_items = static_cast<std::uint32_t>(limit.value_or(default_max_items));
  return list;
}

wire::FieldInfoT FieldDescriber::describe_value(const Written& written, const ValueType& type) {
  wire::FieldInfoT info;
  set_size_of_offset(info);
  if (type.is_union()) {
    info.type = ScalarType::Union;
    info.members = members_of_union(written, *type.values);
  } else if (type.is_table()) {
    info.type = ScalarType::Table;
    info.members = members_of_object(*type.object, written.precision.is_rotation ? written.precision : Precision());
  } else if (type.object != nullptr) {
    if (type.object->bytesize() > std::numeric_limits<std::uint16_t>::max())
      throw SchemaError(source_.where(*type.object), "a struct has at most 65535 bytes");
    info.type = ScalarType::Struct;
    info.members = members_of_object(*type.object, written.precision);
    set_size(info, static_cast<std::size_t>(type.object->bytesize()),
             static_cast<std::size_t>(type.object->minalign()));
  } else if (type.base >= reflection::Bool && type.base <= reflection::String) {
    info.type = static_cast<ScalarType>(type.base - reflection::Bool);
    const std::size_t bytes = detail::scalar_bytes(static_cast<Scalar>(info.type));
    set_size(info, bytes, bytes);
  } else {
    throw SchemaError(written.where, "this type is not supported");
  }
  if (is_float(type.base)) {
    info.steps = written.precision.steps;
    info.angle_bits = written.precision.angle_bits;
  }
  if (type.base == reflection::String) {
    info.symbol = attribute(written.field, "symbol").has_value();
    info.max_bytes = static_cast<std::uint16_t>(
        number(written.where, written.field, "max_bytes", 1, max_text_bytes).value_or(default_max_bytes));
  }
  info.entity = attribute(written.field, "entity").has_value();
  if (type.values != nullptr && !type.is_union()) add_enum(*type.values, info);
  return info;
}

wire::FieldInfoT FieldDescriber::wrap(ScalarType kind, wire::FieldInfoT item) {
  wire::FieldInfoT info;
  info.type = kind;
  info.members = add_members();
  set_size_of_offset(info);
  game_.members[info.members]->fields.push_back(std::make_unique<wire::FieldInfoT>(std::move(item)));
  return info;
}

// Its place is noted before its fields are described, since they may lead back to it.
std::uint16_t FieldDescriber::members_of_object(const Object& object, Precision precision) {
  if (!object.is_struct() && attribute(object, "rotation") && !precision.is_rotation) {
    require_quaternion(source_.where(object), &object);
    precision = {default_rotation_steps, 0, true};
  }
  const auto [known, is_new] = described_.try_emplace({&object, precision});
  if (!is_new) return known->second;
  if (++depth_ > max_chain) throw SchemaError(source_.where(object), "it is nested too deeply");
  known->second = add_members();
  Fields& fields = game_.members[known->second]->fields;
  for (const reflection::Field* field : fields_of(object))
    fields.push_back(std::make_unique<wire::FieldInfoT>(describe_field(check(object, *field, precision), false)));
  if (precision.is_rotation) number_rotation(fields);
  --depth_;
  return known->second;
}

std::uint16_t FieldDescriber::members_of_union(const Written& written, const reflection::Enum& one_of) {
  const std::uint16_t place = add_members();
  for (const reflection::EnumVal* member : members_of(one_of)) {
    const ValueType type = source_.type_of(*member->union_type());
    wire::FieldInfoT info = describe_value({written.owner, written.field, written.where, {}}, type);
    info.name = member->name()->str();
    info.tag = static_cast<std::uint8_t>(member->value());
    if (type.is_table() && info.name == short_name(*type.object)) info.was = earlier_names(*type.object);
    game_.members[place]->fields.push_back(std::make_unique<wire::FieldInfoT>(std::move(info)));
  }
  return place;
}

// The schema is refused as too large long before the number can wrap.
std::uint16_t FieldDescriber::add_members() {
  game_.members.push_back(std::make_unique<wire::MembersT>());
  return static_cast<std::uint16_t>(game_.members.size() - 1);
}

}  // namespace tickflock::generator
