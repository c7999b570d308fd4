#pragma once

// Trigonometry that gives the same bits on every platform. The standard library's does not, so a client that predicted
// with it would keep disagreeing with its server. + - * / and std::sqrt() need no such help.
//
// Angles are in degrees, like a schema's `angle` fields. An angle that is not finite gives NaN.
namespace tickflock::maths {

[[nodiscard]] double sin_degrees(double degrees);
[[nodiscard]] double cos_degrees(double degrees);
/// The direction of (x, y), from -180 to 180. That of (0, 0) is 0.
[[nodiscard]] double atan2_degrees(double y, double x);

[[nodiscard]] inline float sin_degrees(float degrees) { return static_cast<float>(sin_degrees(double{degrees})); }
[[nodiscard]] inline float cos_degrees(float degrees) { return static_cast<float>(cos_degrees(double{degrees})); }
[[nodiscard]] inline float atan2_degrees(float y, float x) {
  return static_cast<float>(atan2_degrees(double{y}, double{x}));
}

}  // namespace tickflock::maths
