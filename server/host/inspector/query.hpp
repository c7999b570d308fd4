#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/wire/value_tree.hpp"

namespace tickflock::admin {

/// A search for entities, as a person types it. docs/inspector.md gives its forms.
///
/// It is a list of conditions, all of which an entity must meet. Each is met by any one of the entity's values.
class Query {
 public:
  static constexpr std::size_t max_conditions = 16;

  /// Throws BadRequest, which says what is wrong with it.
  Query(const Schema& schema, std::string_view text);

  // These give a bit for each condition that is met.
  [[nodiscard]] unsigned met_by_id(std::uint64_t id) const;
  [[nodiscard]] unsigned met_by(const Type& type, std::span<const detail::Value> values) const;
  [[nodiscard]] unsigned all_conditions() const { return (1U << conditions_.size()) - 1; }
  /// What may have been meant, if it is taken as text to look for. Otherwise empty.
  [[nodiscard]] const std::string& hint() const { return hint_; }

 private:
  enum class Test : std::uint8_t { none, equal, unequal, less, at_most, greater, at_least };

  struct Condition {
    std::optional<std::uint64_t> id = std::nullopt;
    /// In lower case. Any text or enum's name that contains it meets the condition.
    std::string word = {};
    /// With no test, having this component meets it too.
    const Type* type = nullptr;
    /// The names that lead from the component to the values which are tested, with dots between them.
    std::string path = {};
    Test test = Test::none;
    /// In lower case; and as a number, if it is one.
    std::string value = {};
    std::optional<long double> number = std::nullopt;
  };

  Condition read_condition(const Schema& schema, std::string_view text);
  static void check(const Condition& condition);
  static std::string why_not_comparable(const Condition& condition, const Field& leaf);
  static bool passes(const Condition& condition, const detail::Node& node, std::string_view path);
  static std::partial_ordering order_of(const Condition& condition, const detail::Node& leaf);

  std::vector<Condition> conditions_;
  std::string hint_;
};

}  // namespace tickflock::admin
