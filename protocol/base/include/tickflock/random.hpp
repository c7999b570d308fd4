#pragma once

#include <cstdint>
#include <limits>

namespace tickflock {

namespace detail {

/// SplitMix64's finaliser: every bit of the input reaches every bit of the output.
constexpr std::uint64_t mix(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9U;
  value = (value ^ (value >> 27U)) * 0x94D049BB133111EBU;
  return value ^ (value >> 31U);
}

}  // namespace detail

/// A seeded generator whose results are the same everywhere, unlike the standard distributions. Not for secrets.
class Random {
 public:
  using result_type = std::uint64_t;

  /// Constructing from another's state() continues its sequence.
  explicit Random(std::uint64_t seed) : state_(seed) {}
  [[nodiscard]] std::uint64_t state() const { return state_; }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  result_type operator()() { return detail::mix(state_ += 0x9E3779B97F4A7C15U); }

  /// From 0 up to, but not including, `count`.
  std::uint32_t below(std::uint32_t count) { return static_cast<std::uint32_t>((((*this)() >> 32U) * count) >> 32U); }
  double between(double low, double high) {
    return low + ((high - low) * static_cast<double>((*this)() >> 11U) * 0x1p-53);
  }
  bool chance(double probability) { return between(0, 1) < probability; }

 private:
  std::uint64_t state_;
};

}  // namespace tickflock
