// Entities, matchers, leaks and errors in words.
#include <algorithm>
#include <tickflock/ecs/detail/core.hpp>

namespace tickflock::ecs::detail {
namespace {

constexpr std::size_t max_reported_leaks = 20;

void append(std::string& list, std::string_view separator, std::string_view item) {
  if (!list.empty()) list += separator;
  list += item;
}

}  // namespace

std::string Core::label(Handle entity) const {
  return current(entity) ? "entity " + std::to_string(creation_index(entity)) : "a former entity";
}

std::string Core::action_on(std::string_view verb, std::size_t component, std::string_view link) const {
  return std::string(verb).append(" ").append(types_[component].name).append(" ").append(link);
}

std::string Core::describe(Handle entity) const {
  std::string components;
  for (std::size_t component = 0; component < types_.size(); ++component) {
    if (!has(entity, component)) continue;
    const ComponentType& type = types_[component];
    append(components, ", ", type.name);
    if (type.describe != nullptr)
      components.append("(").append(type.describe(pools_[component].values, entity.slot)).append(")");
  }
  const std::string name = label(entity).append(" in ").append(name_);
  return alive(entity) ? name + " {" + components + "}" : name + " (destroyed)";
}

std::string Core::describe(const Pattern& pattern) const {
  std::string text;
  const auto part = [&](const std::string& word, const std::vector<std::size_t>& components) {
    std::string names;
    for (const std::size_t component : components) append(names, ", ", types_[component].name);
    if (!names.empty()) append(text, ".", word + "(" + names + ")");
  };
  part("all_of", pattern.all);
  part("any_of", pattern.any);
  part("none_of", pattern.none);
  return text.empty() ? "all_of()" : text;
}

std::vector<SetInfo> Core::describe_groups() const {
  std::vector<SetInfo> all;
  all.reserve(groups_.size());
  for (const auto& each : groups_) all.push_back({describe(each->pattern), each->size});
  return all;
}

std::vector<SetInfo> Core::describe_collectors() const {
  std::vector<SetInfo> all;
  all.reserve(collectors_.size());
  for (const CollectorState* each : collectors_) all.push_back({each->name, each->collected.count()});
  return all;
}

std::string Core::leak_report() const {
  const std::vector<Handle> leaks = retained();
  std::string report;
  for (const Handle entity : std::span(leaks).first(std::min(leaks.size(), max_reported_leaks))) {
    std::string names;
    for (const std::string& holder : holders(entity, true)) append(names, ", ", holder);
    append(report, "\n", label(entity) + " is held by " + names);
  }
  if (leaks.size() > max_reported_leaks)
    report += "\nand " + std::to_string(leaks.size() - max_reported_leaks) + " more";
  return report;
}

void Core::fail(ErrorKind kind, std::string_view action, std::string_view reason) const {
  throw Error(kind, std::string("cannot ").append(action).append(" in ").append(name_).append(": ").append(reason));
}

void Core::fail(ErrorKind kind, std::string_view action, Handle entity, std::string_view reason) const {
  fail(kind, std::string(action) + " " + label(entity), reason);
}

void Core::fail_destroyed(std::string_view action, Handle entity) const {
  fail(ErrorKind::destroyed, action, entity, "it has been destroyed; check alive() first");
}

void fail_null_entity(std::string_view context) {
  throw Error(ErrorKind::destroyed,
              std::string("cannot use a null entity of ").append(context).append(": test it with if (entity) first"));
}

}  // namespace tickflock::ecs::detail
