#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace movers {

/// Degrees from 0 to 360, within 0.001. Unlike std::atan2, which takes a twentieth of a large room's tick, it gives the
/// same bits with every C library, so a recording replays anywhere.
inline float heading(float dx, float dy) {
  const float across = std::abs(dx);
  const float up = std::abs(dy);
  const float slope = std::min(across, up) / std::max(across, up);
  const float square = slope * slope;
  // The arc tangent from 0 to 1, by Hastings' polynomial.
  const float series =
      0.9998660F +
      (square * (-0.3302995F + (square * (0.1801410F + (square * (-0.0851330F + (square * 0.0208351F)))))));
  float degrees = slope * series * (180 / std::numbers::pi_v<float>);
  if (up > across) degrees = 90 - degrees;
  if (dx < 0) degrees = 180 - degrees;
  return dy < 0 ? 360 - degrees : degrees;
}

}  // namespace movers
