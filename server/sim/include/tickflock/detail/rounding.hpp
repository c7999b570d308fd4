#pragma once

#include <string>
#include <tickflock/detail/record.hpp>

// A component as a client has it.
namespace tickflock::detail {

/// With each float at the value that it is sent as.
template <class C>
C rounded(C value) {
  Reflect<C>::fields(value, [&]<class T>(std::size_t at, T& field) {
    if constexpr (std::is_floating_point_v<T>) {
      const Field& info = type_of<C>().fields[at];
      field = from_word<T>(info, to_word(info, field));
    }
  });
  return value;
}

/// As it is drawn this share of the way from one tick's value to the next's.
template <class C>
C blended(C from, const C& to, double share) {
  const auto targets = values_of(to);
  Reflect<C>::fields(from, [&]<class T>(std::size_t at, T& field) {
    if constexpr (std::is_floating_point_v<T>) {
      const Field& info = type_of<C>().fields[at];
      if (is_smooth(info)) field = static_cast<T>(blend(info, field, real_of(info, targets[at]), share));
    }
  });
  return from;
}

}  // namespace tickflock::detail
