// The part of the C API that describes the schema.
#include "client-sim/c/catalogue.hpp"

#include <algorithm>
#include <map>

#include "client-sim/c/handle.hpp"

namespace tickflock::c {

static_assert(TICKFLOCK_SCALAR_OPTIONAL == static_cast<int>(Scalar::optional) &&
              TICKFLOCK_ROLE_JOB_RESULT == static_cast<int>(Role::job_result));

namespace {

std::uint32_t count(const auto& list) { return static_cast<std::uint32_t>(list.size()); }

}  // namespace

Catalogue::Catalogue(std::shared_ptr<const Schema> from) : schema(std::move(from)) {
  for (const Type& type : schema->types()) {
    const std::uint32_t first_field = count(fields);
    for (const Field& field : type.fields) add({&type, &field, count(fields) - first_field});
    const std::int32_t bit = type.replicated() ? static_cast<std::int32_t>(type.layout.component) : -1;
    types.push_back({type.name.c_str(), static_cast<std::int32_t>(type.role), bit, first_field, count(type.fields)});
  }
  // Each set of members is listed once, however many fields lead to it.
  std::map<const Field*, std::uint32_t> listed;
  for (std::size_t at = 0; at < fields.size(); ++at) {
    const std::span<const Field> members = sources[at].field->members;
    const auto [first, is_new] = listed.emplace(members.data(), count(fields));
    for (std::size_t place = 0; is_new && place < members.size(); ++place) add({nullptr, &members[place], place});
    fields[at].first_member = members.empty() ? 0 : first->second;
  }
}

void Catalogue::add(const Source& source) {
  const Field& field = *source.field;
  auto& names = enum_names_.emplace_back();
  auto& values = enum_values_.emplace_back();
  for (const auto& [name, value] : field.flags.empty() ? field.values : field.flags) {
    names.push_back(name.c_str());
    values.push_back(value);
  }
  sources.push_back(source);
  fields.push_back({field.name.c_str(), source.type != nullptr ? count(types) : UINT32_MAX,
                    static_cast<std::int32_t>(field.type), field.angle_bits, field.steps, field.entity ? 1 : 0,
                    static_cast<std::uint32_t>(field.max_bytes), count(names), names.data(), values.data(),
                    field.flags.empty() ? 0 : 1, 0, count(field.members), static_cast<std::uint32_t>(field.max_items),
                    field.rotation});
}

std::optional<Catalogue::Source> find_field(const Schema& schema, std::string_view name) {
  const std::size_t dot = name.find('.');
  const Type* type = dot == std::string_view::npos ? nullptr : schema.find(name.substr(0, dot));
  if (type == nullptr) return std::nullopt;
  const auto field = std::ranges::find(type->fields, name.substr(dot + 1), &Field::name);
  if (field == type->fields.end()) return std::nullopt;
  return Catalogue::Source{type, &*field, static_cast<std::size_t>(field - type->fields.begin())};
}

}  // namespace tickflock::c

using namespace tickflock;
using namespace tickflock::c;

const tickflock_type* tickflock_get_type(const tickflock_client* client, uint32_t type) {
  return client != nullptr && type < client->catalogue.types.size() ? &client->catalogue.types[type] : nullptr;
}

const tickflock_field* tickflock_get_field(const tickflock_client* client, uint32_t field) {
  return client != nullptr && field < client->catalogue.fields.size() ? &client->catalogue.fields[field] : nullptr;
}

tickflock_status tickflock_find_type(const tickflock_client* client, const char* name, uint32_t* type) {
  return guard({client, name, type}, [&]() -> tickflock_status {
    const Schema* schema = client->catalogue.schema.get();
    if (schema == nullptr) return no_schema_yet();
    const Type* found = schema->find(name);
    if (found == nullptr) return bad_argument(schema->name() + " has no type " + name);
    *type = static_cast<std::uint32_t>(schema->index_of(*found));
    return TICKFLOCK_OK;
  });
}

tickflock_status tickflock_find_field(const tickflock_client* client, const char* name, uint32_t* field) {
  return guard({client, name, field}, [&]() -> tickflock_status {
    const Schema* schema = client->catalogue.schema.get();
    if (schema == nullptr) return no_schema_yet();
    const auto found = find_field(*schema, name);
    if (!found) return bad_argument(schema->name() + " has no field " + name);
    *field =
        client->catalogue.types[schema->index_of(*found->type)].first_field + static_cast<std::uint32_t>(found->place);
    return TICKFLOCK_OK;
  });
}
