// Only operations whose result IEEE 754 fixes are used here. Changing any step changes games' recordings.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <tickflock/maths.hpp>

namespace tickflock::maths {
namespace {

constexpr double radians_per_degree = std::numbers::pi / 180;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// 1 - x²/(a(a+1)) * (1 - x²/((a+2)(a+3)) * ...), which is the Taylor series of cos x for a = 1, and of sin x / x for
/// a = 2. Within 45 degrees of zero, nine terms leave out less than a double can hold.
double taylor(double radians, int first) {
  double sum = 1;
  for (int factor = first + 16; factor >= first; factor -= 2)
    sum = 1 - (radians * radians * sum / (factor * (factor + 1)));
  return sum;
}

/// The sine of an angle that is this many right angles further on.
double sine_after(int right_angles, double degrees) {
  if (!std::isfinite(degrees)) return not_a_number;
  const double turned = std::fmod(degrees, 360);
  const double nearest = std::floor((turned / 90) + 0.5);
  const double radians = (turned - (nearest * 90)) * radians_per_degree;
  const int quadrant = (static_cast<int>(nearest) + right_angles + 4) % 4;
  const double size = quadrant % 2 == 0 ? radians * taylor(radians, 2) : taylor(radians, 1);
  return quadrant < 2 ? size : 0 - size;
}

/// For a slope from 0 to 1. The angle is halved twice, after which its series needs only a dozen terms.
double degrees_of_slope(double slope) {
  if (slope == 1) return 45;
  for (int halvings = 0; halvings < 2; ++halvings) slope /= 1 + std::sqrt(1 + (slope * slope));
  double sum = 0;
  for (int odd = 23; odd >= 1; odd -= 2) sum = (1.0 / odd) - (slope * slope * sum);
  return 4 * slope * sum / radians_per_degree;
}

}  // namespace

double sin_degrees(double degrees) { return sine_after(0, degrees); }
double cos_degrees(double degrees) { return sine_after(1, degrees); }

double atan2_degrees(double y, double x) {
  if (std::isnan(x) || std::isnan(y)) return not_a_number;
  if (x == 0 && y == 0) return 0;
  const double across = std::abs(x);
  const double up = std::abs(y);
  const double from_nearest_axis = degrees_of_slope(across == up ? 1 : std::min(across, up) / std::max(across, up));
  const double from_x_axis = up > across ? 90 - from_nearest_axis : from_nearest_axis;
  const double size = x < 0 ? 180 - from_x_axis : from_x_axis;
  return y < 0 ? -size : size;
}

}  // namespace tickflock::maths
