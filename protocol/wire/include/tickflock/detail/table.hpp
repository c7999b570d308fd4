#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <tickflock/detail/packing.hpp>
#include <tickflock/detail/quantise.hpp>
#include <tickflock/detail/utf8.hpp>
#include <tickflock/schema.hpp>
#include <type_traits>
#include <vector>

// Commands and events travel as the game's own FlatBuffers tables, read and written through the schema.
namespace tickflock::detail {

/// One field's exact value: a scalar's little-endian bytes, a text, or a compound's packed value.
struct Value {
  std::uint64_t bits = 0;
  std::string_view text;
  /// Empty for a compound's default.
  std::string packed = {};
};

template <class T>
  requires(!Compound<T>)
Value to_value(const T& field) {
  Value value;
  if constexpr (std::is_same_v<T, std::string>) {
    value.text = field;
  } else {
    std::memcpy(&value.bits, &field, sizeof(T));
  }
  return value;
}

template <class T>
void from_value(const Value& value, T& field) {
  if constexpr (std::is_same_v<T, std::string>) {
    field = value.text;
  } else if constexpr (Compound<T>) {
    unpack(value.packed, field);
  } else if constexpr (std::is_same_v<T, bool>) {
    field = (value.bits & 0xFFU) != 0;
  } else {
    std::memcpy(static_cast<void*>(&field), &value.bits, sizeof(T));
  }
}

/// The value of an integer or enum field, sign-extended.
std::int64_t integer_of(const Field& field, const Value& value);
/// The value of a float or double field.
double real_of(const Field& field, const Value& value);

/// Between the exact value of a scalar, and its word.
Word word_of(const Field& field, const Value& value);
Value value_of(const Field& field, Word word);

/// A buffer whose root is the table `type`, from a value for each field.
std::vector<std::uint8_t> write_table(const Type& type, std::span<const Value> values);

/// What to do about a list of more than its max_items. Reading it can cost far more than its bytes.
enum class LongLists : std::uint8_t { read, refuse };

/// Why read_field() is not safe on these bytes, which must be aligned to 4; empty if it is.
std::string why_unreadable(const Type& type, Bytes table, LongLists long_lists = LongLists::read);
inline bool verify_table(const Type& type, Bytes table) { return why_unreadable(type, table).empty(); }
Value read_field(const Field& field, Bytes table);

/// Cuts a text or a compound to the field's limits, and says whether that changed it.
bool cut_to_limits(const Field& field, Value& value);
/// Puts each entity's id in the value through `map`.
void map_entities(const Field& field, Value& value, const EntityMap& map);

/// Why a game must not be handed this verified table; empty if it may be.
std::string check_values(const Type& type, Bytes table);
/// The same for one field.
std::string check_value(const Type& type, const Field& field, const Value& value);

}  // namespace tickflock::detail
