#include "client-sim/core/binding.hpp"

#include <algorithm>
#include <set>

#include "protocol/base/text.hpp"
#include "protocol/wire/value_tree.hpp"

namespace tickflock::client {
namespace {

bool has_moved(const detail::FieldLayout& own, const detail::FieldLayout& theirs) {
  return own.slot != theirs.slot || own.offset != theirs.offset || own.slot_bytes != theirs.slot_bytes ||
         own.tag != theirs.tag;
}

/// Compares the fields of one type with the server's, and all that they hold.
class FieldMatcher {
 public:
  /// Commands and events travel as the game's own tables, so there each field must also be in the same place.
  explicit FieldMatcher(Role role) : needs_same_places_(role == Role::command || role == Role::event) {}

  /// Adds where each field is among theirs to `places`.
  std::string match(const std::string& path, std::span<const Field> own, std::span<const Field> theirs,
                    std::vector<std::size_t>& places) {
    for (const Field& field : own) {
      const auto found = std::ranges::find(theirs, field.name, &Field::name);
      const std::string name = field.name.empty() ? path : path + "." + field.name;
      if (found == theirs.end()) return "it has no " + name;
      if (std::string problem = compare(name, field, *found); !problem.empty()) return problem;
      places.push_back(static_cast<std::size_t>(found - theirs.begin()));
    }
    return {};
  }

 private:
  std::string compare(const std::string& name, const Field& own, const Field& theirs) {
    if (!detail::is_same_kind(own, theirs)) return "its " + name + " has another type";
    for (const auto& value : own.values) {
      if (std::ranges::count(theirs.values, value) == 0)
        return "its " + name + " has no " + value.first + ", or gives it another number";
    }
    if (needs_same_places_ && has_moved(own.layout, theirs.layout))
      return "its " + name + " has moved; add fields only at the end of a table";
    if (!own.compound() || !compared_.emplace(own.members.data(), theirs.members.data()).second) return {};
    if (++depth_ > detail::max_stored_depth) return "its " + name + " is nested too deeply";
    std::vector<std::size_t> places;
    std::string problem = match(name, own.members, theirs.members, places);
    --depth_;
    return problem;
  }

  bool needs_same_places_;
  unsigned depth_ = 0;
  /// Since a table may hold its own kind.
  std::set<std::pair<const Field*, const Field*>> compared_;
};

}  // namespace

std::string bind_type(const Type& own, const Schema& server, detail::Binding& binding) {
  const Type* theirs = binding.type = server.find(own.name);
  if (theirs == nullptr || theirs->role != own.role || theirs->replicated() != own.replicated())
    return "it has no " + own.name;
  return FieldMatcher(own.role).match(own.name, own.fields, theirs->fields, binding.fields);
}

std::string bind(const Schema& own, const Schema& server, std::vector<detail::Binding>& bindings) {
  if (own.name() != server.name()) return "it runs " + protocol::printable(server.name()) + ", not " + own.name();
  bindings.assign(own.types().size(), {.is_identical = own.layout().bytes == server.layout().bytes});
  for (std::size_t index = 0; index < bindings.size(); ++index) {
    const Type& type = own.types()[index];
    const bool is_never_sent = type.role > Role::input || (type.role == Role::component && !type.replicated());
    if (is_never_sent) continue;
    if (std::string problem = bind_type(type, server, bindings[index]); !problem.empty()) return problem;
  }
  return {};
}

}  // namespace tickflock::client
