// Trying a query on entities. query.cpp reads it.
#include <algorithm>

#include "server/host/inspector/field_paths.hpp"
#include "server/host/inspector/query.hpp"
#include "server/host/lobby/json_table.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::admin {
namespace {

bool has_value(const detail::Node& leaf, std::int64_t named) {
  const std::int64_t own = detail::integer_of(*leaf.field, {leaf.bits});
  return leaf.field->flags.empty() ? own == named : (own & named) != 0;
}

bool has_word(const detail::Node& node, const std::string& word) {
  const auto contains_it = [&](std::string_view text) { return os::lower_case(text).find(word) != std::string::npos; };
  const auto is_its_name = [&](const auto& named) { return has_value(node, named.second) && contains_it(named.first); };
  return (!node.text.empty() && contains_it(node.text)) ||
         std::ranges::any_of(named_values_of(*node.field), is_its_name) ||
         std::ranges::any_of(node.items, [&](const detail::Node& item) { return has_word(item, word); });
}

std::partial_ordering equal_if(bool is_equal) {
  return is_equal ? std::partial_ordering::equivalent : std::partial_ordering::unordered;
}

}  // namespace

unsigned Query::met_by_id(std::uint64_t id) const {
  unsigned met = 0;
  for (std::size_t at = 0; at < conditions_.size(); ++at) met |= conditions_[at].id == id ? 1U << at : 0;
  return met;
}

unsigned Query::met_by(const Type& type, std::span<const detail::Value> values) const {
  const auto is_met = [&](const Condition& condition) {
    const bool is_its_component = condition.type == &type;
    if (is_its_component && condition.test == Test::none) return true;
    if (!is_its_component && condition.word.empty()) return false;
    for (std::size_t at = 0; at < values.size(); ++at) {
      const std::optional<std::string_view> path = path_below(type.fields[at].name, condition.path);
      if (!path) continue;
      const detail::Node tree = detail::tree_of(type.fields[at], values[at]);
      if (is_its_component ? passes(condition, tree, *path) : has_word(tree, condition.word)) return true;
    }
    return false;
  };
  unsigned met = 0;
  for (std::size_t at = 0; at < conditions_.size(); ++at) met |= is_met(conditions_[at]) ? 1U << at : 0;
  return met;
}

bool Query::passes(const Condition& condition, const detail::Node& node, std::string_view path) {
  const Field& field = *node.field;
  const bool is_whole =
      path.empty() && (!field.compound() || is_whole_compound(condition.value) ||
                       (field.type == Scalar::one_of && why_not_comparable(condition, field).empty()));
  if (!is_whole) {
    return std::ranges::any_of(node.items, [&](const detail::Node& item) {
      const std::optional<std::string_view> rest = detail::has_items(field) ? path : path_below(item.field->name, path);
      return rest && passes(condition, item, *rest);
    });
  }
  const std::partial_ordering order = order_of(condition, node);
  if (condition.test == Test::equal) return std::is_eq(order);
  if (condition.test == Test::less) return std::is_lt(order);
  if (condition.test == Test::at_most) return std::is_lteq(order);
  if (condition.test == Test::greater) return std::is_gt(order);
  if (condition.test == Test::at_least) return std::is_gteq(order);
  return std::is_neq(order);
}

// Of the value against what was typed.
std::partial_ordering Query::order_of(const Condition& condition, const detail::Node& leaf) {
  const Field& field = *leaf.field;
  if (field.type == Scalar::text) return equal_if(is_same_word(leaf.text, condition.value));
  if (field.compound() && is_whole_compound(condition.value))
    return equal_if(is_same_word(cli::to_text(host::json_of(leaf)), condition.value));
  if (field.type == Scalar::one_of)
    return equal_if(!leaf.items.empty() && is_same_word(leaf.items[0].field->name, condition.value));

  const std::int64_t integer = detail::is_real(field) ? 0 : detail::integer_of(field, {leaf.bits});
  for (const auto& [name, named] : named_values_of(field)) {
    if (is_same_word(name, condition.value))
      return field.flags.empty() ? integer <=> named : equal_if(has_value(leaf, named));
  }
  if (!condition.number)
    return equal_if(field.type == Scalar::boolean && condition.value == (integer != 0 ? "true" : "false"));
  // What was typed is rounded as the field would round it, so that 0.1 finds 0.1.
  if (field.type == Scalar::f32)
    return detail::real_of(field, {leaf.bits}) <=> double{static_cast<float>(*condition.number)};
  if (field.type == Scalar::f64) return detail::real_of(field, {leaf.bits}) <=> static_cast<double>(*condition.number);
  return (field.type == Scalar::u64 ? static_cast<long double>(leaf.bits) : static_cast<long double>(integer)) <=>
         *condition.number;
}

}  // namespace tickflock::admin
