#pragma once

#include <cstdint>
#include <cstdlib>
#include <tickflock/detail/quantise.hpp>

// A field with a tolerance is replicated as lines. Both ends work out a line's value in integers, so they get the same.
namespace tickflock::detail {

/// A velocity has this many bits, with its sign. Faster motion is sent as lines that stand still.
inline constexpr unsigned velocity_bits = 24;
/// A line that moves is begun again before it is this old.
inline constexpr unsigned line_age_bits = 16;
/// A pace says in how many of 256 ticks a line's value changes.
inline constexpr unsigned full_pace = 256;

struct Line {
  Tick start = 0;
  /// The field's word at the start.
  Word origin = 0;
  /// In steps a tick, times 2 to the field's `fraction_bits`.
  std::int32_t velocity = 0;
};

/// How many steps a line goes in its first ticks, to the nearest.
inline Word steps_gone(unsigned fraction_bits, std::int32_t velocity, std::uint32_t ticks) {
  return ((Word{velocity} * ticks) + ((Word{1} << fraction_bits) >> 1)) >> fraction_bits;
}

/// A word of this field, moved on by some steps. An angle wraps.
inline Word stepped(const Field& field, Word word, Word steps) {
  const auto sum = static_cast<Word>(static_cast<std::uint64_t>(word) + static_cast<std::uint64_t>(steps));
  return field.angle_bits != 0 ? sum & ((Word{1} << field.angle_bits) - 1) : sum;
}

/// How many steps it is from one word of this field to another. An angle goes the short way round.
inline Word steps_between(const Field& field, Word from, Word to) {
  const std::uint64_t difference = static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
  const unsigned spare_bits = field.angle_bits != 0 ? 64 - field.angle_bits : 0;
  return static_cast<Word>(difference << spare_bits) >> spare_bits;
}

/// `tick` is not before the line's start.
inline Word word_on(const Field& field, const Line& line, Tick tick) {
  const auto age = static_cast<std::uint32_t>(tick - line.start);
  return stepped(field, line.origin, steps_gone(field.layout.fraction_bits, line.velocity, age));
}

inline unsigned pace_of(const Field& field, std::int32_t velocity) {
  return static_cast<unsigned>(
      std::min<Word>(full_pace, (std::abs(Word{velocity}) * full_pace) >> field.layout.fraction_bits));
}

/// Calls `visit(field, its place among the type's fields)` for each field that has a tolerance.
template <class Visit>
void for_each_lined(const Type& type, Visit visit) {
  std::size_t at = 0;
  for (const Field& field : type.fields) {
    if (field.tolerance != 0) visit(field, at);
    ++at;
  }
}

}  // namespace tickflock::detail
