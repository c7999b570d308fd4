#include "describe.hpp"

#include "describe_fields.hpp"

namespace tickflock::generator {
namespace {

/// What a block takes for an entity besides its fields: its id, and a bit for each component.
constexpr std::size_t entity_overhead_bits = 6 + 53 + detail::max_replicated_components;

wire::Role role_of(const Where& where, const Object& table) {
  std::vector<wire::Role> roles;
  for (std::size_t at = 0; at < role_names.size(); ++at) {
    if (attribute(table, role_names.at(at))) roles.push_back(static_cast<wire::Role>(at));
  }
  if (roles.size() != 1) {
    throw SchemaError(where,
                      "a table needs exactly one of (component), (command), (event), (input), (room_options), "
                      "(join_options), (job) and (job_result)");
  }
  return roles.front();
}

std::optional<std::string> one_of(const Where& where, const Object& table, const char* key,
                                  const std::vector<std::string>& choices) {
  const auto value = attribute(table, key) == "0" && choices[0] == "all" ? choices[0] : attribute(table, key);
  if (!value || std::ranges::count(choices, *value) != 0) return value;
  std::string listed;
  for (const std::string& choice : choices) listed += (listed.empty() ? "\"" : " or \"") + choice + "\"";
  throw SchemaError(where, std::string("(") + key + ") must be " + listed);
}

void read_component_attributes(const Where& where, const Object& table, wire::TypeInfoT& type) {
  if (const auto to = one_of(where, table, "replicate", {"all", "owner", "chosen"})) {
    type.audience = to == "all" ? wire::Audience::All : wire::Audience::Owner;
    type.chosen = to == "chosen";
  }
  if (const auto to = one_of(where, table, "restrict", {"owner", "server"}))
    type.restriction = to == "owner" ? wire::Audience::Owner : wire::Audience::Server;
  if (one_of(where, table, "cleanup", {"component", "entity"}))
    forbid(where, table, {"replicate"},
           "cannot go with (cleanup), which ends it before anything is sent; use an event");
  type.position = attribute(table, "position").has_value();
  type.owner = attribute(table, "owner").has_value();
  type.predict = attribute(table, "predict").has_value();
}

void read_ground(const Where& where, const std::string& names, wire::TypeInfoT& type) {
  std::vector<std::uint8_t> places;
  for (const std::string& name : split(names, ", ")) {
    const auto found = std::ranges::find_if(
        type.fields, [&](const auto& field) { return field->name == name || field->name.ends_with("." + name); });
    if (found != type.fields.end()) places.push_back(static_cast<std::uint8_t>(found - type.fields.begin()));
  }
  if (places.size() != 2 || split(names, ", ").size() != 2 || places[0] == places[1])
    throw SchemaError(where, "(position) must name the two fields that are the ground, as in \"x, z\"");
  type.ground_x = places[0];
  type.ground_y = places[1];
}

bool is_too_new_for_version_1(const wire::TypeInfoT& type) {
  constexpr unsigned released_limit = 4096;
  return type.role >= wire::Role::Input || type.ground_x != 0 || type.ground_y != 1 ||
         std::ranges::any_of(type.fields, [](const auto& field) {
           return field->type > wire::ScalarType::Text || field->slot_alignment > 8 ||
                  field->slot_bytes > released_limit;
         });
}

std::unique_ptr<wire::TypeInfoT> describe_table(const Source& source, const Object& table, FieldDescriber& fields) {
  const Where where = source.where(table);
  auto type = std::make_unique<wire::TypeInfoT>();
  type->name = short_name(table);
  type->was = earlier_names(table);
  type->role = role_of(where, table);
  type->audience = wire::Audience::Server;
  if (type->role == wire::Role::Component) read_component_attributes(where, table, *type);
  fields.describe(table, *type);
  if (const std::string ground = attribute(table, "position").value_or("0"); ground != "0")
    read_ground(where, ground, *type);
  for (const auto& field : type->fields) {
    if (type->name.size() > detail::max_name_bytes || field->name.size() > detail::max_name_bytes)
      throw SchemaError(where, "a name is longer than " + std::to_string(detail::max_name_bytes) + " bytes");
  }
  if (is_too_new_for_version_1(*type)) type->protocol = 2;
  return type;
}

void check_attributes(const Where& where, const Object& object) {
  if (object.is_struct()) {
    forbid(where, object, role_names, "needs a table, which can grow; change struct to table");
    forbid(where, object,
           {"replicate", "position", "owner", "restrict", "unique", "cleanup", "steps", "angle", "symbol", "max_bytes",
            "max_items", "entity", "predict", "press", "rotation", "tolerance"},
           "does nothing on a struct; put it on the table or the field that holds the struct");
  }
  forbid_values(where, object, role_names);
  forbid_values(where, object, {"owner", "unique", "predict", "rotation"});
  forbid(where, object, {"steps", "angle", "symbol", "max_bytes", "max_items", "entity", "press", "tolerance"},
         "belongs on a field, not on the table");
  if (!attribute(object, "component")) {
    forbid(where, object, {"replicate", "position", "owner", "restrict", "unique", "cleanup", "predict"},
           "applies only to a (component)");
  }
}

/// The names that a save may know the things of one scope by. Two things cannot share one.
class SavedNames {
 public:
  template <class Definition>
  void add(const Where& where, const Definition& definition) {
    constexpr std::size_t max_earlier_names = 3;
    std::vector<std::string> names = earlier_names(definition);
    if (attribute(definition, "was") && (names.empty() || names[0] == "0" || names.size() > max_earlier_names))
      throw SchemaError(where, "(was) needs one to three earlier names, as in (was: \"Old\")");
    names.push_back(short_name(definition));
    for (const std::string& name : names) {
      const auto [other, is_new] = holders_.emplace(name, where);
      if (is_new) continue;
      throw SchemaError(where, "the name " + name + " also belongs to " + other->second.name + ", at " +
                                   other->second.place + "; saves and clients could not tell them apart");
    }
  }

 private:
  std::map<std::string, Where> holders_;
};

void check_definitions(const Source& source) {
  for (const Object* idle : source.idle_tables()) check_attributes(source.where(*idle), *idle);
  SavedNames types;
  for (const Object* object : source.objects()) {
    check_attributes(source.where(*object), *object);
    if (has_role(*object)) types.add(source.where(*object), *object);
    SavedNames fields;
    for (const reflection::Field* field : fields_of(*object))
      fields.add(source.where(*object, field->name()->str()), *field);
  }
}

void check_ownership(const Source& source, const wire::GameSchemaT& game) {
  const auto where = [&](const wire::TypeInfoT& type) { return Where{source.place_of(type.name), type.name}; };
  const wire::TypeInfoT* owner = nullptr;
  for (const auto& type : game.types) {
    if (type->owner && owner != nullptr) throw SchemaError(where(*type), owner->name + " is the (owner) already");
    if (type->owner) owner = type.get();
  }
  const bool has_input =
      std::ranges::any_of(game.types, [](const auto& type) { return type->role == wire::Role::Input; });
  for (const auto& type : game.types) {
    const bool is_for_owner = type->audience == wire::Audience::Owner && !type->chosen;
    if (owner == nullptr && (is_for_owner || type->restriction == wire::Audience::Owner))
      throw SchemaError(where(*type), "it depends on an entity's owner, but no component is marked (owner)");
    if (type->predict && (owner == nullptr || owner->audience == wire::Audience::Server || owner->chosen))
      throw SchemaError(where(*type), "its owner predicts it, so a component must be marked (owner) and (replicate)");
    if (type->predict && !has_input)
      throw SchemaError(where(*type), "it is predicted from its owner's input, but no table is marked (input)");
  }
}

void check_options(const Source& source, const wire::GameSchemaT& game) {
  std::map<wire::Role, std::string> holders;
  for (const auto& type : game.types) {
    if (type->role != wire::Role::RoomOptions && type->role != wire::Role::JoinOptions) continue;
    const auto [holder, is_first] = holders.emplace(type->role, type->name);
    if (is_first) continue;
    throw SchemaError({source.place_of(type->name), type->name},
                      holder->second + " is the (" + role_names.at(static_cast<std::size_t>(type->role)) + ") already");
  }
}

Schema parse(const Source& source, const wire::GameSchemaT& game) {
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(wire::GameSchema::Pack(builder, &game));
  std::string error;
  std::optional<Schema> schema = detail::parse_schema({builder.GetBufferPointer(), builder.GetSize()}, error);
  if (!schema) throw SchemaError({source.place_of(error)}, error);
  return std::move(*schema);
}

/// A client of version 1 needs every entity to fit a packet.
void mark_large_components(const Schema& schema, wire::GameSchemaT& game) {
  std::size_t bits = entity_overhead_bits;
  for (const std::size_t index : schema.layout().components) {
    const std::size_t own = detail::max_bits_of(schema.types()[index]);
    if (bits + own > detail::small_entity_bytes * 8) {
      game.types[index]->protocol = 2;
    } else {
      bits += own;
    }
  }
}

}  // namespace

Schema describe(const Source& source) {
  check_definitions(source);
  wire::GameSchemaT game;
  game.name = source.game();
  FieldDescriber fields(source, game);
  for (const Object* table : source.types()) game.types.push_back(describe_table(source, *table, fields));
  check_ownership(source, game);
  check_options(source, game);
  mark_large_components(parse(source, game), game);
  return parse(source, game);
}

}  // namespace tickflock::generator
