#include "client-sim/core/binding.hpp"

#include <algorithm>

#include "protocol/base/text.hpp"

namespace tickflock::client {
namespace {

std::string bind_fields(const Type& own, detail::Binding& binding) {
  const std::vector<Field>& theirs = binding.type->fields;
  for (const Field& field : own.fields) {
    const auto found = std::ranges::find(theirs, field.name, &Field::name);
    const std::string name = own.name + "." + field.name;
    if (found == theirs.end()) return "it has no " + name;
    if (found->type != field.type) return "its " + name + " has another type";
    for (const auto& value : field.values) {
      if (std::ranges::count(found->values, value) == 0)
        return "its " + name + " has no " + value.first + ", or gives it another number";
    }
    // Commands and events travel as the game's own tables.
    if ((own.role == Role::command || own.role == Role::event) &&
        (found->layout.slot != field.layout.slot || found->layout.offset != field.layout.offset ||
         found->layout.slot_bytes != field.layout.slot_bytes)) {
      return "its " + name + " has moved; add fields only at the end of a table";
    }
    binding.fields.push_back(static_cast<std::size_t>(found - theirs.begin()));
  }
  return {};
}

}  // namespace

std::string bind_type(const Type& own, const Schema& server, detail::Binding& binding) {
  const Type* theirs = binding.type = server.find(own.name);
  if (theirs == nullptr || theirs->role != own.role || theirs->replicated() != own.replicated())
    return "it has no " + own.name;
  return bind_fields(own, binding);
}

std::string bind(const Schema& own, const Schema& server, std::vector<detail::Binding>& bindings) {
  if (own.name() != server.name()) return "it runs " + protocol::printable(server.name()) + ", not " + own.name();
  bindings.assign(own.types().size(), {});
  for (std::size_t index = 0; index < bindings.size(); ++index) {
    const Type& type = own.types()[index];
    if (type.role == Role::component && !type.replicated()) continue;
    if (std::string problem = bind_type(type, server, bindings[index]); !problem.empty()) return problem;
  }
  return {};
}

}  // namespace tickflock::client
