#pragma once

#include <array>
#include <tickflock/detail/quantise.hpp>
#include <tuple>

namespace tickflock::detail {

/// Its four parts may be in any order. It and its negative are the same rotation.
using Quaternion = std::array<double, 4>;

/// The rotation that is this share of the way from one to another, the short way round and at a steady speed. It has
/// length 1, unless `from` is no rotation at all. Every platform gets the same bits.
Quaternion blend(const Quaternion& from, const Quaternion& to, double share);

/// A field's value this share of the way between two moments. The field is at place `at`, and `ends(place)` gives the
/// two values of the field at a place. A part of a rotation depends on the three beside it.
template <class Ends>
double blend_field(const Field& field, std::size_t at, Ends ends, double share) {
  if (field.rotation == 0) {
    const auto [from, to] = ends(at);
    return blend(field, from, to, share);
  }
  Quaternion from, to;
  const std::size_t own = field.rotation - 1;
  for (std::size_t part = 0; part < from.size(); ++part) std::tie(from[part], to[part]) = ends(at - own + part);
  return blend(from, to, share)[own];
}

}  // namespace tickflock::detail
