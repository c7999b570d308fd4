// The part of the C API that turns a caller's values into a command or an input.
#include <cmath>
#include <limits>
#include <span>

#include "client-sim/c/handle.hpp"
#include "client-sim/c/values.hpp"

using namespace tickflock;
using namespace tickflock::c;

namespace {

std::string check_numbers(const Catalogue& catalogue, std::int32_t role, std::span<const std::uint32_t> types,
                          std::span<const tickflock_value> values) {
  if (types.empty()) return "a command needs at least one component";
  for (const std::uint32_t type : types) {
    if (type >= catalogue.types.size()) return "there is no type " + std::to_string(type);
    if (catalogue.types[type].role != role)
      return catalogue.schema->types()[type].name +
             (role == TICKFLOCK_ROLE_COMMAND ? " is not a command" : " is not an input");
  }
  for (const tickflock_value& value : values) {
    const bool belongs =
        value.field < catalogue.fields.size() && std::ranges::count(types, catalogue.fields[value.field].type) != 0;
    if (!belongs)
      return "field " + std::to_string(value.field) +
             (role == TICKFLOCK_ROLE_COMMAND ? " is not of one of the command's components" : " is not of this input");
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
    detail::Node node;
    if (const std::string problem = read_given(catalogue, value.field, value, node); !problem.empty())
      return type.name + "." + source.field->name + problem;
    values[source.place] = {node.bits, node.text,
                            source.field->compound() ? write_tree(node, detail::Form::exact) : ""};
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

    std::string problem = check_numbers(catalogue, TICKFLOCK_ROLE_COMMAND, {types, type_count}, {values, value_count});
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
    std::string problem = check_numbers(catalogue, TICKFLOCK_ROLE_INPUT, {&type, 1}, {values, value_count});
    if (problem.empty())
      problem = collect_values(catalogue, catalogue.schema->types()[type], {values, value_count}, own);
    if (problem.empty()) problem = client->session.set_input(catalogue.schema->types()[type], own);
    return status_of(TICKFLOCK_BAD_ARGUMENT, problem);
  });
}
