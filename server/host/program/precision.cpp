#include "server/host/program/precision.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace tickflock::host {
namespace {

/// In units a second. A world may lose slower motion than this without a warning.
constexpr double negligible_speed = 0.25;

/// The distance between neighbouring floats just inside the edge of a world of this size.
double gap_at_edge(float world_size) {
  const float edge = world_size / 2;
  return edge - std::nextafter(edge, 0.0F);
}

// A step of less than half a gap is rounded away, in every tick anew.
double slowest_speed(float world_size, unsigned tick_rate) { return gap_at_edge(world_size) / 2 * tick_rate; }

std::string float_warning(const Field& axis, const RoomSettings& settings) {
  const auto is_fine = [&](float size) {
    return gap_at_edge(size) * axis.steps <= 1 && slowest_speed(size, settings.tick_rate) <= negligible_speed;
  };
  if (axis.type != Scalar::f32 || is_fine(settings.world_size)) return {};
  float largest = std::exp2(std::floor(std::log2(settings.world_size)));
  while (!is_fine(largest)) largest /= 2;
  return fmt::format(
      "--world-size {} is beyond the precision of float positions: near its edge they are {:.2g} apart, so at "
      "--tick-rate {} whatever is slower than {:.2g} units a second stands still. The limit is --world-size {}",
      settings.world_size, gap_at_edge(settings.world_size), settings.tick_rate,
      slowest_speed(settings.world_size, settings.tick_rate), largest);
}

std::string range_warning(const Field& axis, const RoomSettings& settings) {
  const double largest = 2.0 * std::numeric_limits<std::int32_t>::max() / axis.steps;
  if (settings.world_size <= largest) return {};
  return fmt::format(
      "--world-size {} is beyond the range of positions with {} steps, so clients see far entities in the wrong place. "
      "The limit is --world-size {:.0f}",
      settings.world_size, axis.steps, std::floor(largest));
}

}  // namespace

std::string precision_warning(const Schema& schema, const RoomSettings& settings) {
  if (schema.position() == nullptr) return {};
  for (const std::size_t place : schema.position()->ground) {
    const Field& axis = schema.position()->fields[place];
    for (const std::string& warning : {float_warning(axis, settings), range_warning(axis, settings)}) {
      if (!warning.empty()) return warning;
    }
  }
  return {};
}

}  // namespace tickflock::host
