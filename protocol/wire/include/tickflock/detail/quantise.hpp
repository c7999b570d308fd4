#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>
#include <tickflock/detail/utf8.hpp>
#include <tickflock/random.hpp>
#include <tickflock/schema.hpp>
#include <type_traits>

// Replication sees every field as one 64-bit word.
namespace tickflock::detail {

using Word = std::int64_t;

/// Texts and compounds aside, the only field that is a class is the ECS's id of an entity, whose `value` is its number.
template <class T>
inline constexpr bool is_entity_id = std::is_class_v<T>;

/// To the nearest 32-bit integer. NaN is 0.
inline Word round_to_word(double value) {
  constexpr double limit = std::numeric_limits<std::int32_t>::max();
  if (!(std::abs(value) < limit)) [[unlikely]]
    return std::isnan(value) ? 0 : static_cast<Word>(std::copysign(limit, value));
  return static_cast<Word>(value + std::copysign(0.5, value));
}

/// A quantised float's value in steps, before it is rounded.
[[gnu::always_inline]] inline double in_steps(const Field& field, double value) {
  if (field.angle_bits == 0) return value * field.steps;
  const double degrees = std::abs(value) <= 720 ? value : std::fmod(value, 360);
  return degrees * (static_cast<double>(Word{1} << field.angle_bits) * (1.0 / 360));
}

template <class T>
[[gnu::always_inline]] inline Word to_word(const Field& field, T value) {
  if constexpr (std::is_floating_point_v<T>) {
    if (field.angle_bits != 0) return round_to_word(in_steps(field, value)) & ((Word{1} << field.angle_bits) - 1);
    if (field.steps != 0) return round_to_word(in_steps(field, value));
    return static_cast<Word>(std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value));
  } else if constexpr (is_entity_id<T>) {
    return static_cast<Word>(value.value);
  } else if constexpr (sizeof(T) == 1) {
    return static_cast<std::uint8_t>(value);
  } else {
    return static_cast<Word>(value);
  }
}

template <class T>
T from_word(const Field& field, Word word) {
  if constexpr (std::is_floating_point_v<T>) {
    if (field.angle_bits != 0)
      return static_cast<T>(static_cast<double>(word) * 360 / static_cast<double>(Word{1} << field.angle_bits));
    if (field.steps != 0) return static_cast<T>(static_cast<double>(word) / field.steps);
    return std::bit_cast<T>(static_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(word));
  } else if constexpr (is_entity_id<T>) {
    return {static_cast<std::uint64_t>(word)};
  } else {
    return static_cast<T>(word);
  }
}

/// Whether a client draws it moving between ticks.
inline bool is_smooth(const Field& field) { return field.steps != 0 || field.angle_bits != 0; }

/// How far it is from one of a field's values to another. An angle goes the short way round.
inline double distance(const Field& field, double from, double to) {
  const double step = to - from;
  return field.angle_bits == 0 ? step : step - (360 * std::nearbyint(step / 360));
}

/// A field's value, moved on by this much.
inline double moved(const Field& field, double value, double step) {
  const double sum = value + step;
  return field.angle_bits == 0 ? sum : sum - (360 * std::floor(sum / 360));
}

/// The value that is this share of the way from one to another.
inline double blend(const Field& field, double from, double to, double share) {
  const double step = distance(field, from, to);
  return std::isfinite(step) ? moved(field, from, step * share) : from;
}

/// Where the ground of a position with these words is.
inline std::array<double, 2> ground_of(const Type& position, const Word* words) {
  const auto axis = [&](std::size_t at) { return from_word<double>(position.fields[at], words[at]); };
  return {axis(position.ground[0]), axis(position.ground[1])};
}

/// The hash of one component of one entity. A checksum is the sum of these.
class ComponentHash {
 public:
  ComponentHash(std::uint64_t entity, std::size_t component) : value_(mix((entity << 6U) | component)) {}

  void add(Word word) { value_ = mix(value_ + static_cast<std::uint64_t>(word) + 1); }
  void add(std::string_view text) {
    add(static_cast<Word>(text.size()));
    for (const char byte : text) add(Word{static_cast<unsigned char>(byte)});
  }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_;
};

struct Checksum {
  std::uint64_t sum = 0;
  std::uint32_t entities = 0;
  friend bool operator==(const Checksum&, const Checksum&) = default;
};

}  // namespace tickflock::detail
