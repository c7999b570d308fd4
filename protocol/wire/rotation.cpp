#include <algorithm>
#include <cmath>
#include <numeric>
#include <tickflock/detail/rotation.hpp>
#include <tickflock/maths.hpp>

namespace tickflock::detail {
namespace {

/// Below this sine of the angle between two, the straight line is as good as the arc.
constexpr double negligible_sine = 1e-3;

double dot(const Quaternion& a, const Quaternion& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

bool is_rotation(const Quaternion& parts) { return std::isnormal(dot(parts, parts)); }

Quaternion normalised(Quaternion parts) {
  const double length = std::sqrt(dot(parts, parts));
  for (double& part : parts) part /= length;
  return parts;
}

/// `rotation` or its negative, whichever is nearer to `other`.
Quaternion on_the_side_of(const Quaternion& other, Quaternion rotation) {
  if (dot(other, rotation) < 0) std::ranges::transform(rotation, rotation.begin(), std::negate());
  return rotation;
}

}  // namespace

Quaternion blend(const Quaternion& from, const Quaternion& to, double share) {
  if (!is_rotation(from)) return from;
  const Quaternion start = normalised(from);
  if (!is_rotation(to) || share == 0) return start;
  const Quaternion end = on_the_side_of(start, normalised(to));
  const double cosine = dot(start, end);
  const double sine = std::sqrt(std::max(0.0, 1 - (cosine * cosine)));
  const double degrees = maths::atan2_degrees(sine, cosine);
  const auto weight = [&](double part) { return sine < negligible_sine ? part : maths::sin_degrees(part * degrees); };
  const double of_start = weight(1 - share), of_end = weight(share);
  Quaternion between;
  for (std::size_t at = 0; at < between.size(); ++at) between[at] = (start[at] * of_start) + (end[at] * of_end);
  return normalised(between);
}

}  // namespace tickflock::detail
