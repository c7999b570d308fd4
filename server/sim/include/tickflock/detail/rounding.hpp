#pragma once

#include <string>
#include <tickflock/detail/record.hpp>
#include <tickflock/detail/rotation.hpp>

// A component as a client has it.
namespace tickflock::detail {

/// Calls `take` with the bytes that a text or a compound is sent as. Says whether it had to be cut to its limits.
template <TextOrCompound T, class Take>
bool with_sent_bytes(const Field& info, const T& field, Take take) {
  if constexpr (Compound<T>) {
    const Recoded sent = recode(info, pack(info, field), Form::exact, Form::sent);
    take(std::string_view(sent.bytes));
    return sent.was_cut;
  } else {
    take(clip(field, info.max_bytes));
    return field.size() > info.max_bytes;
  }
}

/// With each float outside a compound at the value that it is sent as.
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

/// By the fields' places. The other fields give 0.
template <class C>
std::array<double, Reflect<C>::field_count> reals_of(const C& value) {
  std::array<double, Reflect<C>::field_count> reals{};
  Reflect<C>::fields(value, [&]<class T>(std::size_t at, const T& field) {
    if constexpr (std::is_floating_point_v<T>) reals[at] = field;
  });
  return reals;
}

/// As it is drawn this share of the way from one tick's value to the next's.
template <class C>
C blended(C from, const C& to, double share) {
  const auto starts = reals_of(from), ends = reals_of(to);
  Reflect<C>::fields(from, [&]<class T>(std::size_t at, T& field) {
    if constexpr (std::is_floating_point_v<T>) {
      const std::vector<Field>& fields = type_of<C>().fields;
      const auto both = [&](std::size_t place) { return std::pair(starts.at(place), ends.at(place)); };
      if (is_smooth(fields[at])) field = static_cast<T>(blend_field(fields[at], at, both, share));
    }
  });
  return from;
}

}  // namespace tickflock::detail
