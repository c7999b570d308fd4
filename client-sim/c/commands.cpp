// The part of the C API that turns a caller's values into a command or an input.
#include <cmath>
#include <limits>
#include <span>

#include "client-sim/c/handle.hpp"

using namespace tickflock;
using namespace tickflock::c;

namespace {

/// Nothing if it is not a whole number that the field can hold.
std::optional<std::int64_t> integer_for(const Field& field, const tickflock_value& value) {
  const bool is_given_as_number = value.integer == 0 && value.number != 0;
  const bool is_exact = std::abs(value.number) <= 0x1p53 && std::trunc(value.number) == value.number;
  if (is_given_as_number && (!is_exact || (field.type == Scalar::u64 && value.number < 0))) return std::nullopt;
  const std::int64_t integer = is_given_as_number ? static_cast<std::int64_t>(value.number) : value.integer;
  const bool survives_narrowing = detail::integer_of(field, detail::to_value(integer)) == integer;
  const bool fits = field.type == Scalar::boolean ? integer == 0 || integer == 1 : survives_narrowing;
  return fits ? std::optional(integer) : std::nullopt;
}

/// Returns what the value must be, if it is not that.
const char* convert(const Field& field, const tickflock_value& given, detail::Value& value) {
  if (field.type == Scalar::text) {
    if (given.text == nullptr) return "a text";
    value.text = given.text_size != 0 ? std::string_view(given.text, given.text_size) : std::string_view(given.text);
    return nullptr;
  }
  if (given.text != nullptr) return "a number";
  if (field.type == Scalar::f32 || field.type == Scalar::f64) {
    const double number = given.number == 0 && given.integer != 0 ? static_cast<double>(given.integer) : given.number;
    value = field.type == Scalar::f32 ? detail::to_value(static_cast<float>(number)) : detail::to_value(number);
    return nullptr;
  }
  const std::optional<std::int64_t> integer = integer_for(field, given);
  if (!integer) return "a whole number that fits it";
  value = detail::to_value(*integer);
  return nullptr;
}

std::string check_numbers(const Catalogue& catalogue, std::int32_t role, std::span<const std::uint32_t> types,
                          std::span<const tickflock_value> values) {
  if (types.empty()) return "a command needs at least one component";
  for (const std::uint32_t type : types) {
    if (type >= catalogue.types.size()) return "there is no type " + std::to_string(type);
    if (catalogue.types[type].role != role)
      return catalogue.schema->types()[type].name +
             (role == TICKFLOCK_COMMAND ? " is not a command" : " is not an input");
  }
  for (const tickflock_value& value : values) {
    const bool belongs =
        value.field < catalogue.fields.size() && std::ranges::count(types, catalogue.fields[value.field].type) != 0;
    if (!belongs)
      return "field " + std::to_string(value.field) +
             (role == TICKFLOCK_COMMAND ? " is not of one of the command's components" : " is not of this input");
  }
  return {};
}

/// Fills in a value for each of the type's fields.
std::string collect_values(const Catalogue& catalogue, const Type& type, std::span<const tickflock_value> given,
                           std::vector<detail::Value>& values) {
  values.reserve(type.fields.size());
  for (const Field& field : type.fields) values.push_back({field.layout.default_bits, {}});
  for (const tickflock_value& value : given) {
    const Catalogue::Source& source = catalogue.sources[value.field];
    if (source.type != &type) continue;
    if (const char* wanted = convert(*source.field, value, values[source.place]))
      return type.name + "." + source.field->name + " must be " + wanted;
  }
  return {};
}

std::string add_table(const Catalogue& catalogue, const Type& type, std::span<const tickflock_value> given,
                      std::vector<client::CommandQueue::Table>& tables) {
  std::vector<detail::Value> values;
  std::string problem = collect_values(catalogue, type, given, values);
  if (problem.empty()) tables.emplace_back(&type, detail::write_table(type, values));
  return problem;
}

}  // namespace

tickflock_status tickflock_send(tickflock_client* client, const uint32_t* types, size_t type_count,
                                const tickflock_value* values, size_t value_count, uint64_t* number) {
  return guard({client, types}, [&]() -> tickflock_status {
    client::Session& session = client->session;
    const Catalogue& catalogue = client->catalogue;
    if (values == nullptr && value_count != 0) return bad_argument("values is NULL, but has a count");
    const bool is_open = session.state != Client::State::leaving && session.state != Client::State::closed;
    if (const std::string problem = session.why_not_send(); !problem.empty())
      return fail(is_open ? TICKFLOCK_FULL : TICKFLOCK_WRONG_STATE, problem);
    if (session.welcome.player == 0) return no_schema_yet();

    std::string problem = check_numbers(catalogue, TICKFLOCK_COMMAND, {types, type_count}, {values, value_count});
    std::vector<client::CommandQueue::Table> tables;
    for (std::size_t at = 0; at < type_count && problem.empty(); ++at)
      problem = add_table(catalogue, catalogue.schema->types()[types[at]], {values, value_count}, tables);
    if (!problem.empty()) return bad_argument(problem);
    const std::uint64_t queued = session.commands.push(std::move(tables), catalogue.schema);
    if (number != nullptr) *number = queued;
    return TICKFLOCK_OK;
  });
}

tickflock_status tickflock_set_input(tickflock_client* client, uint32_t type, const tickflock_value* values,
                                     size_t value_count) {
  return guard({client}, [&]() -> tickflock_status {
    const Catalogue& catalogue = client->catalogue;
    if (values == nullptr && value_count != 0) return bad_argument("values is NULL, but has a count");
    if (client->session.welcome.player == 0) return no_schema_yet();
    std::vector<detail::Value> own;
    std::string problem = check_numbers(catalogue, TICKFLOCK_INPUT, {&type, 1}, {values, value_count});
    if (problem.empty())
      problem = collect_values(catalogue, catalogue.schema->types()[type], {values, value_count}, own);
    if (problem.empty()) problem = client->session.set_input(catalogue.schema->types()[type], own);
    return status_of(TICKFLOCK_BAD_ARGUMENT, problem);
  });
}
