#pragma once

#include <tickflock.h>

#include <forward_list>
#include <string>
#include <tickflock/detail/table.hpp>

#include "client-sim/c/catalogue.hpp"
#include "protocol/wire/value_tree.hpp"

// Between the engine's values and the C API's.
namespace tickflock::c {

/// The text must be followed by a zero, unless it is empty.
inline tickflock_value text_value(std::uint32_t field, std::string_view text) {
  return {.field = field, .present = 1, .text = text.empty() ? "" : text.data(), .text_size = text.size()};
}

inline tickflock_value integer_value(std::uint32_t field, Scalar type, std::int64_t integer) {
  const double number =
      type == Scalar::u64 ? static_cast<double>(static_cast<std::uint64_t>(integer)) : static_cast<double>(integer);
  return {.field = field, .present = 1, .number = number, .integer = integer};
}

/// Makes values, and owns all that they point at.
class ValueStore {
 public:
  tickflock_value add(const Catalogue& catalogue, std::uint32_t field, const detail::Node& node);

 private:
  std::forward_list<std::vector<tickflock_value>> items_;
  std::forward_list<std::string> texts_;
};

/// Sets `node` from what a caller gave for the field of this number. Returns what is wrong with that, as the rest of a
/// sentence that begins with the field's name, or nothing.
std::string read_given(const Catalogue& catalogue, std::uint32_t field, const tickflock_value& given,
                       detail::Node& node);

}  // namespace tickflock::c
