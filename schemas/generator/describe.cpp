#include "describe.hpp"

#include <flatbuffers/util.h>

#include <bit>
#include <charconv>
#include <initializer_list>
#include <memory>
#include <sstream>

#include "attributes.hpp"
#include "schema_generated.h"

namespace tickflock::generator {
namespace {

constexpr double default_max_bytes = 64;
constexpr double max_text_bytes = 60'000;

constexpr std::string_view cpp_keywords =
    " alignas alignof and asm auto bool break case catch char class concept const consteval constexpr continue "
    "decltype default delete do double else enum explicit export extern false float for friend goto if inline int "
    "long mutable namespace new noexcept not nullptr operator or private protected public register requires return "
    "short signed sizeof static struct switch template this throw true try typedef typeid typename union unsigned "
    "using virtual void volatile while xor and_eq bitand bitor char8_t char16_t char32_t co_await co_return co_yield "
    "compl const_cast constinit dynamic_cast not_eq or_eq reinterpret_cast static_assert static_cast thread_local "
    "wchar_t xor_eq std tickflock ";

void check_name(const std::string& where, const std::string& name, std::string_view also_reserved) {
  const std::string word = " " + name + " ";
  if (cpp_keywords.find(word) != std::string_view::npos || also_reserved.find(word) != std::string_view::npos) {
    throw SchemaError(where, "the name " + name + " is reserved; choose another");
  }
}

template <class Definition>
void forbid(const std::string& where, const Definition& definition, std::initializer_list<const char*> keys,
            const char* reason) {
  for (const char* key : keys) {
    if (attribute(definition, key)) throw SchemaError(where, std::string("(") + key + ") " + reason);
  }
}

template <class Definition>
void forbid_values(const std::string& where, const Definition& definition, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (attribute(definition, key).value_or("0") != "0")
      throw SchemaError(where, std::string("(") + key + ") takes no value");
  }
}

wire::ScalarType scalar_type(const std::string& where, reflection::BaseType type) {
  if (type >= reflection::Bool && type <= reflection::String)
    return static_cast<wire::ScalarType>(type - reflection::Bool);
  throw SchemaError(where,
                    "vectors, arrays and unions are not supported; use scalars, enums, strings or structs, or one "
                    "entity for each element");
}

std::optional<double> number(const std::string& where, const reflection::Field& field, const char* key, double min,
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

std::uint64_t default_bits(const reflection::Field& field) {
  switch (field.type()->base_type()) {
    case reflection::Float:
      return std::bit_cast<std::uint32_t>(static_cast<float>(field.default_real()));
    case reflection::Double:
      return std::bit_cast<std::uint64_t>(field.default_real());
    default:
      return static_cast<std::uint64_t>(field.default_integer());
  }
}

/// Lists the scalars of a table, those of nested structs among them.
class Flattener {
 public:
  Flattener(const reflection::Schema& source, wire::TypeInfoT& type) : source_(source), type_(type) {}

  /// `leaf` carries what the enclosing fields have settled: the place in the table, and precision.
  void add(const reflection::Field& field, wire::FieldInfoT leaf) {
    const bool outermost = leaf.name.empty();
    leaf.name += (outermost ? "" : ".") + field.name()->str();
    const std::string where = type_.name + "." + leaf.name;
    check_name(where, field.name()->str(), " unique cleanup ");
    forbid(where, field,
           {"component", "command", "event", "input", "replicate", "position", "owner", "restrict", "unique", "cleanup",
            "predict"},
           "belongs on the table, not on a field");
    forbid_values(where, field, {"symbol", "entity", "press"});
    if (outermost && type_.role != wire::Role::Input) forbid(where, field, {"press"}, "applies only in an (input)");
    if (outermost && (type_.role == wire::Role::Command || type_.role == wire::Role::Event))
      forbid(where, field, {"steps", "angle", "symbol"},
             "does not apply to a command or an event, which is sent exactly");
    (outermost ? leaf.slot : leaf.offset) += field.offset();
    read_precision(where, field, leaf);
    if (field.type()->base_type() == reflection::Obj) {
      add_struct(where, field, leaf, outermost);
    } else {
      add_scalar(where, field, std::move(leaf), outermost);
    }
  }

 private:
  static void read_precision(const std::string& where, const reflection::Field& field, wire::FieldInfoT& leaf) {
    const auto steps = number(where, field, "steps", 0.001, 1e9);
    const auto angle = number(where, field, "angle", 2, 1U << 24U);
    if (steps && angle) throw SchemaError(where, "has both (steps) and (angle); keep one");
    if (steps || angle) {
      leaf.steps = steps.value_or(0);
      leaf.angle_bits = angle ? static_cast<std::uint8_t>(std::countr_zero(static_cast<unsigned>(*angle))) : 0;
    }
    if (angle && *angle != (1U << leaf.angle_bits))
      throw SchemaError(where, "(angle) must be a power of two, such as 256");
  }

  void add_struct(const std::string& where, const reflection::Field& field, wire::FieldInfoT& leaf, bool outermost) {
    const reflection::Object& nested = object_of(source_, field);
    if (!nested.is_struct())
      throw SchemaError(where, "a table cannot be nested; make " + short_name(nested) + " a struct");
    forbid(where, field, {"symbol", "max_bytes", "entity", "press"}, "does not apply to a struct");
    if (outermost) {
      leaf.slot_bytes = static_cast<std::uint16_t>(nested.bytesize());
      leaf.slot_alignment = static_cast<std::uint8_t>(nested.minalign());
    }
    for (const reflection::Field* member : fields_of(nested)) add(*member, leaf);
  }

  void add_scalar(const std::string& where, const reflection::Field& field, wire::FieldInfoT leaf, bool outermost) {
    using enum wire::ScalarType;
    leaf.type = scalar_type(where, field.type()->base_type());
    if (leaf.type != Text && field.optional())
      throw SchemaError(where, "a field cannot be optional; make it a component of its own");
    if (leaf.type != Float32 && leaf.type != Float64) {
      forbid(where, field, {"steps", "angle"}, "applies only to a float or a double");
      leaf.steps = 0;
      leaf.angle_bits = 0;
    }
    if (leaf.type != Text) forbid(where, field, {"symbol", "max_bytes"}, "applies only to a string");
    if (leaf.type != UInt64) forbid(where, field, {"entity"}, "applies only to a ulong");
    leaf.symbol = attribute(field, "symbol").has_value();
    leaf.entity = attribute(field, "entity").has_value();
    leaf.press = attribute(field, "press").has_value();
    if (leaf.type == Text) {
      leaf.max_bytes =
          static_cast<std::uint16_t>(number(where, field, "max_bytes", 1, max_text_bytes).value_or(default_max_bytes));
    }
    if (outermost) {
      leaf.slot_bytes = leaf.slot_alignment =
          static_cast<std::uint8_t>(detail::scalar_bytes(static_cast<Scalar>(leaf.type)));
      leaf.default_bits = default_bits(field);
    }
    if (const reflection::Enum* values = enum_of(source_, field);
        values != nullptr && !attribute(*values, "bit_flags")) {
      for (const reflection::EnumVal* value : *values->values()) {
        auto& entry = *leaf.values.emplace_back(std::make_unique<wire::EnumValueT>());
        entry.name = value->name()->str();
        entry.value = value->value();
      }
    }
    type_.fields.push_back(std::make_unique<wire::FieldInfoT>(std::move(leaf)));
  }

  const reflection::Schema& source_;
  wire::TypeInfoT& type_;
};

wire::Role role_of(const std::string& name, const reflection::Object& table) {
  std::vector<wire::Role> roles;
  if (attribute(table, "component")) roles.push_back(wire::Role::Component);
  if (attribute(table, "command")) roles.push_back(wire::Role::Command);
  if (attribute(table, "event")) roles.push_back(wire::Role::Event);
  if (attribute(table, "input")) roles.push_back(wire::Role::Input);
  if (roles.size() != 1)
    throw SchemaError(name, "a table needs exactly one of (component), (command), (event) and (input)");
  return roles.front();
}

void read_component_attributes(const reflection::Object& table, wire::TypeInfoT& type) {
  const auto one_of = [&](const char* key, const std::string& first, const std::string& second) {
    auto value = attribute(table, key);
    if (value == "0" && first == "all") value = first;
    if (value && value != first && value != second) {
      throw SchemaError(type.name, std::string("(") + key + ") must be \"" + first + "\" or \"" + second + "\"");
    }
    return value;
  };
  if (const auto to = one_of("replicate", "all", "owner"))
    type.audience = to == "all" ? wire::Audience::All : wire::Audience::Owner;
  if (const auto to = one_of("restrict", "owner", "server"))
    type.restriction = to == "owner" ? wire::Audience::Owner : wire::Audience::Server;
  if (one_of("cleanup", "component", "entity"))
    forbid(type.name, table, {"replicate"},
           "cannot go with (cleanup), which ends it before anything is sent; use an event");
  type.position = attribute(table, "position").has_value();
  type.owner = attribute(table, "owner").has_value();
  type.predict = attribute(table, "predict").has_value();
}

std::unique_ptr<wire::TypeInfoT> describe_table(const reflection::Schema& source, const reflection::Object& table) {
  auto type = std::make_unique<wire::TypeInfoT>();
  type->name = short_name(table);
  type->role = role_of(type->name, table);
  type->audience = wire::Audience::Server;
  forbid_values(type->name, table,
                {"component", "command", "event", "input", "position", "owner", "unique", "predict"});
  forbid(type->name, table, {"steps", "angle", "symbol", "max_bytes", "entity", "press"},
         "belongs on a field, not on the table");
  if (type->role == wire::Role::Component) {
    read_component_attributes(table, *type);
  } else {
    forbid(type->name, table, {"replicate", "position", "owner", "restrict", "unique", "cleanup", "predict"},
           "applies only to a (component)");
  }
  if (type->role == wire::Role::Input) type->protocol = 2;
  Flattener flattener(source, *type);
  for (const reflection::Field* field : fields_of(table)) flattener.add(*field, {});
  return type;
}

void check_ownership(const wire::GameSchemaT& game) {
  const wire::TypeInfoT* owner = nullptr;
  for (const auto& type : game.types) {
    if (type->owner && owner != nullptr) throw SchemaError(type->name, owner->name + " is the (owner) already");
    if (type->owner) owner = type.get();
  }
  for (const auto& type : game.types) {
    if (owner == nullptr && (type->audience == wire::Audience::Owner || type->restriction == wire::Audience::Owner)) {
      throw SchemaError(type->name, "it depends on an entity's owner, but no component is marked (owner)");
    }
    if (type->predict && (owner == nullptr || owner->audience == wire::Audience::Server))
      throw SchemaError(type->name, "its owner predicts it, so a component must be marked (owner) and (replicate)");
  }
}

void check_prediction(const wire::GameSchemaT& game) {
  const auto is_input = [](const auto& type) { return type->role == wire::Role::Input; };
  for (const auto& type : game.types) {
    if (type->predict && std::ranges::none_of(game.types, is_input))
      throw SchemaError(type->name, "it is predicted from its owner's input, but no table is marked (input)");
  }
}

}  // namespace

Schema describe(const reflection::Schema& source) {
  if (source.objects()->size() == 0) throw SchemaError("schema", "it declares no table");
  wire::GameSchemaT game;
  game.name = namespace_of(*source.objects()->Get(0));
  const auto check_definition = [&](const auto& definition) {
    const std::string name = short_name(definition);
    if (game.name.empty() || namespace_of(definition) != game.name)
      throw SchemaError(name, "put every type in one namespace, which names the game");
    check_name(name, name, " Extra Game GameWith Input Types World Entity Sender PlayerJoined PlayerLeft ");
  };
  std::istringstream parts(game.name);
  for (std::string part; std::getline(parts, part, '.');) check_name("namespace " + game.name, part, "");
  for (const reflection::Enum* values : *source.enums()) {
    check_definition(*values);
    if (values->is_union()) continue;
    for (const reflection::EnumVal* value : *values->values())
      check_name(short_name(*values) + "." + value->name()->str(), value->name()->str(), "");
  }
  for (const reflection::Object* object : *source.objects()) {
    check_definition(*object);
    if (object->is_struct()) {
      forbid(short_name(*object), *object, {"component", "command", "event", "input"},
             "needs a table, which can grow; change struct to table");
      forbid(short_name(*object), *object,
             {"replicate", "position", "owner", "restrict", "unique", "cleanup", "steps", "angle", "symbol",
              "max_bytes", "entity", "predict", "press"},
             "does nothing on a struct; put it on the table or the field that holds the struct");
    } else {
      game.types.push_back(describe_table(source, *object));
    }
  }
  check_ownership(game);
  check_prediction(game);

  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(wire::GameSchema::Pack(builder, &game));
  std::string error;
  std::optional<Schema> schema = detail::parse_schema({builder.GetBufferPointer(), builder.GetSize()}, error);
  if (!schema) throw SchemaError(game.name, error);
  return std::move(*schema);
}

}  // namespace tickflock::generator
