// Reading a query, and checking it against the schema. query_match.cpp tries it on entities.
#include "server/host/inspector/query.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "protocol/base/text.hpp"
#include "server/host/inspector/field_paths.hpp"
#include "server/host/inspector/requests.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::admin {
namespace {

/// Phones and word processors make the curly ones.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> quotes{
    {{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}}};

std::optional<std::string_view> inside_quotes(std::string_view text) {
  for (const auto& [open, close] : quotes) {
    if (text.size() >= open.size() + close.size() && text.starts_with(open) && text.ends_with(close))
      return text.substr(open.size(), text.size() - open.size() - close.size());
  }
  return std::nullopt;
}

/// Compounds are compared as JSON without spaces.
std::string without_layout(const std::string& typed) {
  const Json parsed = Json::parse(typed, nullptr, false);
  return parsed.is_discarded() ? typed : cli::to_text(parsed);
}

/// Its letters, digits and underscores up to the first other character; and with them any of `more`.
std::string_view leading_name(std::string_view text, std::string_view more = "") {
  const auto is_in_name = [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' ||
           more.find(letter) != std::string_view::npos;
  };
  return {text.begin(), std::ranges::find_if_not(text, is_in_name)};
}

const Type* component_named(const Schema& schema, std::string_view name) {
  if (const Type* exact = schema.find(name); exact != nullptr && exact->role == Role::component) return exact;
  for (const Type& type : schema.types()) {
    if (type.role == Role::component && is_same_word(type.name, name)) return &type;
  }
  return nullptr;
}

/// An "and" in a text that is looked for is no joint, so one counts only between two components.
std::vector<std::string_view> split_at_joints(const Schema& schema, std::string_view text) {
  const auto begins_with_component = [&](std::string_view part) {
    return component_named(schema, leading_name(os::trim(part))) != nullptr;
  };
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; at < text.size() && begins_with_component(text); ++at) {
    const bool is_quoted = std::ranges::count(text.substr(0, at), '"') % 2 == 1;
    for (const std::string_view joint : {" and ", "&&", ","}) {
      if (is_quoted || !is_same_word(text.substr(at, joint.size()), joint)) continue;
      if (!begins_with_component(text.substr(at + joint.size()))) continue;
      parts.push_back(text.substr(0, at));
      text.remove_prefix(at + joint.size());
      at = 0;
    }
  }
  parts.push_back(text);
  return parts;
}

std::string about_unknown_component(const Schema& schema, std::string_view name) {
  std::vector<std::string> names;
  std::optional<std::string> as_field;
  for (const Type& type : schema.types()) {
    if (type.role != Role::component) continue;
    names.push_back(type.name);
    for (const Field& field : type.fields) {
      if (!as_field && is_same_word(field.name, name)) as_field = type.name + "." + field.name;
    }
  }
  const std::optional<std::string> meant = as_field ? as_field : os::likely_meant(name, names);
  return fmt::format("no component is named {}{}", protocol::printable(name, 64),
                     meant ? "; did you mean " + *meant + "?" : "");
}

/// Finds the fields whose values a path leads to: scalars, texts, and unions, whose value is their member's name.
class LeafFinder {
 public:
  std::vector<const Field*> leaves;

  /// Throws BadRequest if the path leads nowhere. `owner` is what the fields belong to.
  void search(const std::string& owner, std::span<const Field> fields, std::string_view path) {
    std::vector<std::string> names;
    bool is_found = path.empty();
    for (const Field& field : fields) {
      names.push_back(field.name);
      const std::optional<std::string_view> rest = path_below(field.name, path);
      is_found = is_found || rest.has_value();
      if (rest) enter(owner + "." + field.name, field, *rest);
    }
    if (is_found) return;
    throw BadRequest(fmt::format("{} has no field {}; it has {}", owner, protocol::printable(path, 64),
                                 names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "))));
  }

 private:
  void enter(const std::string& name, const Field& field, std::string_view path) {
    // A table may hold its own kind.
    if (path.empty() && !seen_.insert(&field).second) return;
    if (path.empty() && (!field.compound() || field.type == Scalar::one_of)) leaves.push_back(&field);
    if (detail::has_items(field)) return enter(name, field.members[0], path);
    search(name, field.members, path);
  }

  std::set<const Field*> seen_;
};

}  // namespace

Query::Query(const Schema& schema, std::string_view text) {
  if (os::trim(text).empty()) return;
  const std::vector<std::string_view> parts = split_at_joints(schema, os::trim(text));
  if (parts.size() > max_conditions)
    throw BadRequest(fmt::format("a search has at most {} conditions", max_conditions));
  for (const std::string_view part : parts) conditions_.push_back(read_condition(schema, os::trim(part)));
  // Beside other conditions, a component's name is only that.
  for (Condition& condition : conditions_) {
    if (conditions_.size() > 1) condition.word.clear();
  }
}

Query::Condition Query::read_condition(const Schema& schema, std::string_view text) {
  // The longer signs come first.
  constexpr std::array<std::pair<std::string_view, Test>, 7> signs{{{"==", Test::equal},
                                                                    {"!=", Test::unequal},
                                                                    {"<=", Test::at_most},
                                                                    {">=", Test::at_least},
                                                                    {"=", Test::equal},
                                                                    {"<", Test::less},
                                                                    {">", Test::greater}}};
  if (const auto id = os::parse_number<std::uint64_t>(text)) return {.id = id};
  if (const auto quoted = inside_quotes(text)) return {.word = os::lower_case(*quoted)};
  const std::string_view name = leading_name(text);
  const std::string_view subject = leading_name(text, ".");
  const std::string_view rest = os::trim(text.substr(subject.size()));
  const auto sign = std::ranges::find_if(signs, [&](const auto& each) { return rest.starts_with(each.first); });
  const Type* type = component_named(schema, name);

  if (type == nullptr && sign != signs.end() && !name.empty() && sign->first.ends_with('='))
    throw BadRequest(about_unknown_component(schema, name));
  const bool is_condition = type != nullptr && (rest.empty() || sign != signs.end());
  if (!is_condition) {
    if (type != nullptr) hint_ = "compare with =, !=, <, <=, > or >=, and put \"and\" between two conditions";
    if (type == nullptr && !name.empty()) hint_ = about_unknown_component(schema, name);
    return {.word = os::lower_case(text)};
  }

  Condition condition{.type = type, .path = std::string(subject.substr(std::min(name.size() + 1, subject.size())))};
  if (text == name) condition.word = os::lower_case(text);
  if (sign != signs.end()) {
    const std::string_view value = os::trim(rest.substr(sign->first.size()));
    condition.test = sign->second;
    condition.value = os::lower_case(inside_quotes(value).value_or(value));
    condition.number = os::parse_number<long double>(condition.value);
    if (is_whole_compound(value)) condition.value = without_layout(condition.value);
  }
  check(condition);
  return condition;
}

void Query::check(const Condition& condition) {
  LeafFinder finder;
  finder.search(condition.type->name, condition.type->fields, condition.path);
  if (condition.test == Test::none || is_whole_compound(condition.value)) return;
  const auto fits = [&](const Field* leaf) { return why_not_comparable(condition, *leaf).empty(); };
  if (std::ranges::any_of(finder.leaves, fits)) return;
  const std::string subject = condition.type->name + (condition.path.empty() ? "" : "." + condition.path);
  if (finder.leaves.empty()) throw BadRequest(subject + " has no value to compare; search for its name alone");
  throw BadRequest(subject + " " + why_not_comparable(condition, *finder.leaves[0]));
}

std::string Query::why_not_comparable(const Condition& condition, const Field& leaf) {
  const bool is_equality = condition.test == Test::equal || condition.test == Test::unequal;
  if (leaf.type == Scalar::text) return is_equality ? "" : "is a text, so compare it with = or !=";
  if (condition.number && leaf.type != Scalar::one_of) return {};
  std::vector<std::string> names;
  for (const auto& [name, value] : named_values_of(leaf)) names.push_back(name);
  for (const Field& member : leaf.members) names.push_back(member.name);
  if (leaf.type == Scalar::boolean) names = {"true", "false"};
  if (std::ranges::any_of(names, [&](const std::string& name) { return is_same_word(name, condition.value); }))
    return {};
  const std::string typed = protocol::printable(condition.value, 64);
  if (names.empty()) return fmt::format("is a number, and \"{}\" is none", typed);
  return fmt::format("is one of {}, and never \"{}\"", fmt::join(names, ", "), typed);
}

}  // namespace tickflock::admin
