#include "client-sim/c/values.hpp"

#include <cmath>
#include <optional>

namespace tickflock::c {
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

std::string read_given_scalar(const Field& field, const tickflock_value& given, detail::Node& node) {
  if (field.type == Scalar::text) {
    if (given.text == nullptr) return " must be a text";
    node.text = given.text_size != 0 ? std::string_view(given.text, given.text_size) : std::string_view(given.text);
    return {};
  }
  if (given.text != nullptr) return " must be a number";
  if (detail::is_real(field)) {
    const double number = given.number == 0 && given.integer != 0 ? static_cast<double>(given.integer) : given.number;
    node.bits =
        (field.type == Scalar::f32 ? detail::to_value(static_cast<float>(number)) : detail::to_value(number)).bits;
    return {};
  }
  const std::optional<std::int64_t> integer = integer_for(field, given);
  node.bits = static_cast<std::uint64_t>(integer.value_or(0));
  return integer ? "" : " must be a whole number that fits it";
}

/// A caller's items may point anywhere, even back at themselves. So it counts how deep and how many they are.
class GivenReader {
 public:
  explicit GivenReader(const Catalogue& catalogue) : catalogue_(catalogue) {}

  std::string read(std::uint32_t number, const tickflock_value& given, detail::Node& node, unsigned depth) {
    const Field& field = *catalogue_.sources[number].field;
    node = detail::default_tree(field);
    values_ += 1 + node.items.size();
    if (values_ > 2 * detail::max_compound_bytes) return " holds too many values";
    if (!field.compound()) return read_given_scalar(field, given, node);
    if (depth + field.layout.height > detail::max_depth)
      return " is nested more than " + std::to_string(detail::max_depth) + " deep";
    if (given.text != nullptr || given.number != 0 || given.integer != 0 ||
        (given.items == nullptr && given.item_count != 0))
      return " must be given as items";
    if (std::string problem = check_count(field, given.item_count); !problem.empty()) return problem;

    const bool is_level = field.type == Scalar::table || field.type == Scalar::structure;
    if (!is_level) node.items.resize(given.item_count);
    const std::uint32_t first = catalogue_.fields[number].first_member;
    for (std::size_t at = 0; at < given.item_count; ++at) {
      const std::uint32_t member = detail::has_items(field) ? 0 : given.items[at].field - first;
      if (member >= field.members.size()) return " has no member " + std::to_string(given.items[at].field);
      const std::string problem =
          read(first + member, given.items[at], node.items[is_level ? member : at], depth + (is_level ? 1 : 0));
      if (!problem.empty()) return detail::step_to(field, at, field.members[member]) + problem;
    }
    return {};
  }

 private:
  static std::string check_count(const Field& field, std::size_t count) {
    if (field.type == Scalar::array && count != field.max_items)
      return " must have " + std::to_string(field.max_items) + " items";
    if (field.type == Scalar::list && count > field.max_items)
      return " has more than " + std::to_string(field.max_items) + " items";
    const bool holds_one = field.type == Scalar::one_of || field.type == Scalar::optional;
    return holds_one && count > 1 ? " holds one value or none" : "";
  }

  const Catalogue& catalogue_;
  std::size_t values_ = 0;
};

}  // namespace

tickflock_value ValueStore::add(const Catalogue& catalogue, std::uint32_t field, const detail::Node& node) {
  const Field& info = *node.field;
  if (info.type == Scalar::text) return text_value(field, texts_.emplace_front(node.text));
  if (detail::is_real(info)) return {.field = field, .present = 1, .number = detail::real_of(info, {node.bits})};
  if (!info.compound()) return integer_value(field, info.type, detail::integer_of(info, {node.bits}));
  std::vector<tickflock_value>& items = items_.emplace_front();
  items.reserve(node.items.size());
  for (const detail::Node& item : node.items) {
    const auto member = static_cast<std::uint32_t>(item.field - info.members.data());
    items.push_back(add(catalogue, catalogue.fields[field].first_member + member, item));
  }
  return {.field = field, .present = 1, .items = items.data(), .item_count = items.size()};
}

std::string read_given(const Catalogue& catalogue, std::uint32_t field, const tickflock_value& given,
                       detail::Node& node) {
  return GivenReader(catalogue).read(field, given, node, 0);
}

}  // namespace tickflock::c
