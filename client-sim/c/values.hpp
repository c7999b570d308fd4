#pragma once

#include <tickflock.h>

#include <string_view>
#include <tickflock/schema.hpp>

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

inline bool is_real(const Field& field) { return field.type == Scalar::f32 || field.type == Scalar::f64; }

}  // namespace tickflock::c
