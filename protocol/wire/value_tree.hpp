#pragma once

#include <tickflock/detail/table.hpp>
#include <vector>

namespace tickflock::detail {

/// A value taken apart, for code that knows a game only by its schema.
struct Node {
  const Field* field = nullptr;
  /// A scalar's exact value.
  std::uint64_t bits = 0;
  /// It points into what the tree was read from.
  std::string_view text;
  /// A compound's items or members. A union has the one that it holds, if any.
  std::vector<Node> items;
};

/// Nothing if the bytes are no packed value of the field. They may be beyond its limits.
std::optional<Node> read_tree(const Field& field, std::string_view bytes, Form form);
std::string write_tree(const Node& node, Form form);
/// Of any field. The value must outlive it.
Node tree_of(const Field& field, const Value& value);
Node default_tree(const Field& field);

/// Why a game must not be handed this value, as the rest of a sentence that begins with its field's name. Empty if it
/// may be.
std::string problem_with(const Node& node);

/// What a message says to get from a compound to one of its items, such as "[3]" or ".name".
std::string step_to(const Field& compound, std::size_t place, const Field& item);

/// Among another schema's fields, the one that has the values of this one: of the same kind, and with its name or an
/// earlier one. Null if there is none.
const Field* find_source(std::span<const Field> others, const Field& field);
/// Whether values of one can be taken for the other's. The members of structs, tables and unions may differ.
bool is_same_kind(const Field& a, const Field& b);
/// The other way: among a later schema's fields, the one that has the values of this one.
const Field* find_heir(std::span<const Field> later, const Field& field);
/// As a value of another schema's field of the same kind. `find` says where each member's value is. A member that has
/// none gets its default.
Node translate(const Node& node, const Field& to, decltype(&find_source) find = find_source);

}  // namespace tickflock::detail
