#include "protocol/wire/value_tree.hpp"

#include <algorithm>
#include <cmath>

namespace tickflock::detail {
namespace {

Node read_node(const Field& field, Unpacker& in, Form form, unsigned depth) {
  Node node{&field};
  if (field.type < Scalar::text) {
    node.bits = in.get_scalar(field, form);
  } else if (field.type == Scalar::text) {
    node.text = in.get_text();
  } else if (has_items(field)) {
    for (std::size_t left = in.get_item_count(field); left > 0 && !in.failed; --left)
      node.items.push_back(read_node(field.members[0], in, form, depth));
  } else if (field.type == Scalar::one_of) {
    if (const std::size_t choice = in.get_count_up_to(field.members.size()))
      node.items.push_back(read_node(field.members[choice - 1], in, form, depth));
  } else {
    in.failed = in.failed || depth == max_stored_depth;
    if (field.members.empty()) in.get_count_up_to(0);
    node.items.reserve(field.members.size());
    for (const Field& member : field.members) {
      if (!in.failed) node.items.push_back(read_node(member, in, form, depth + 1));
    }
  }
  return node;
}

void write_node(const Node& node, Packer& out, Form form) {
  const Field& field = *node.field;
  if (field.type < Scalar::text) {
    out.put_scalar(field, node.bits, form);
  } else if (field.type == Scalar::text) {
    out.put_text(node.text);
  } else if (field.type == Scalar::one_of && !node.items.empty()) {
    out.put_count(1 + static_cast<std::uint64_t>(node.items[0].field - field.members.data()));
  } else if (field.type == Scalar::list || field.type == Scalar::optional || node.items.empty()) {
    out.put_count(node.items.size());
  }
  for (const Node& item : node.items) write_node(item, out, form);
}

std::string problem_with_scalar(const Field& field, const Value& value) {
  if (is_real(field)) return std::isfinite(real_of(field, value)) ? "" : " is not a finite number";
  const std::int64_t number = integer_of(field, value);
  const bool is_known = std::ranges::any_of(field.values, [&](const auto& known) { return known.second == number; });
  return is_known || field.values.empty() ? "" : " has no value " + std::to_string(number);
}

}  // namespace

std::optional<Node> read_tree(const Field& field, std::string_view bytes, Form form) {
  Unpacker in{bytes};
  Node node = read_node(field, in, form, 0);
  if (in.failed || !in.rest.empty()) return std::nullopt;
  return node;
}

std::string write_tree(const Node& node, Form form) {
  Packer out;
  write_node(node, out, form);
  return std::move(out.bytes);
}

Node tree_of(const Field& field, const Value& value) {
  if (!field.compound()) return {&field, value.bits, value.text};
  std::optional<Node> tree = read_tree(field, value.packed, Form::exact);
  return tree ? std::move(*tree) : default_tree(field);
}

Node default_tree(const Field& field) {
  Node node{&field, field.layout.default_bits};
  if (field.type == Scalar::array) node.items.assign(field.max_items, default_tree(field.members[0]));
  if (field.type != Scalar::structure && field.type != Scalar::table) return node;
  for (const Field& member : field.members) node.items.push_back(default_tree(member));
  return node;
}

std::string problem_with(const Node& node) {
  const Field& field = *node.field;
  if (field.type < Scalar::text) return problem_with_scalar(field, {node.bits});
  if (node.text.size() > field.max_bytes) return " is longer than " + std::to_string(field.max_bytes) + " bytes";
  if (!is_utf8(node.text)) return " is not UTF-8";
  if (field.type == Scalar::list && node.items.size() > field.max_items)
    return " has more than " + std::to_string(field.max_items) + " items";
  for (std::size_t at = 0; at < node.items.size(); ++at) {
    const std::string problem = problem_with(node.items[at]);
    if (!problem.empty()) return step_to(field, at, *node.items[at].field) + problem;
  }
  return {};
}

std::string step_to(const Field& compound, std::size_t place, const Field& item) {
  if (compound.type == Scalar::optional) return {};
  return has_items(compound) ? "[" + std::to_string(place) + "]" : "." + item.name;
}

bool is_same_kind(const Field& a, const Field& b) {
  if (a.type != b.type || (a.type == Scalar::array && a.max_items != b.max_items)) return false;
  return !has_items(a) || is_same_kind(a.members[0], b.members[0]);
}

const Field* find_source(std::span<const Field> others, const Field& field) {
  auto found = std::ranges::find(others, field.name, &Field::name);
  if (found == others.end()) found = std::ranges::find_first_of(others, field.was, {}, &Field::name);
  return found != others.end() && is_same_kind(*found, field) ? &*found : nullptr;
}

const Field* find_heir(std::span<const Field> later, const Field& field) {
  const auto found =
      std::ranges::find_if(later, [&](const Field& each) { return find_source({&field, 1}, each) != nullptr; });
  return found != later.end() ? &*found : nullptr;
}

Node translate(const Node& node, const Field& to, decltype(&find_source) find) {
  Node result{&to, node.bits, node.text};
  if (has_items(to)) {
    for (const Node& item : node.items) result.items.push_back(translate(item, to.members[0], find));
    return result;
  }
  for (const Field& member : to.members) {
    const Field* source = find(node.field->members, member);
    if (to.type == Scalar::one_of) {
      const bool is_held = !node.items.empty() && node.items[0].field == source;
      if (is_held && result.items.empty()) result.items.push_back(translate(node.items[0], member, find));
    } else if (source == nullptr) {
      result.items.push_back(default_tree(member));
    } else {
      result.items.push_back(
          translate(node.items[static_cast<std::size_t>(source - node.field->members.data())], member, find));
    }
  }
  return result;
}

}  // namespace tickflock::detail
