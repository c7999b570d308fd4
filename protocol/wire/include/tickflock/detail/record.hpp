#pragma once

#include <array>
#include <cstdint>
#include <tickflock/detail/table.hpp>
#include <vector>

// Between a game's structs and its FlatBuffers tables.
namespace tickflock::detail {

template <Declared T>
std::array<Value, Reflect<T>::field_count> values_of(const T& source) {
  std::array<Value, Reflect<T>::field_count> values;
  Reflect<T>::fields(source, [&]<class Member>(std::size_t at, const Member& field) {
    if constexpr (Compound<Member>) {
      values[at].packed = pack(type_of<T>().fields[at], field);
    } else {
      values[at] = to_value(field);
    }
  });
  return values;
}

/// From a verified table of T's own schema.
template <Declared T>
T read_record(Bytes table) {
  T result;
  Reflect<T>::fields(
      result, [&](std::size_t at, auto& field) { from_value(read_field(type_of<T>().fields[at], table), field); });
  return result;
}

}  // namespace tickflock::detail
