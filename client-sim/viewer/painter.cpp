#include "client-sim/viewer/painter.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace movers {
namespace {

constexpr ImU32 ground = IM_COL32(18, 24, 38, 255);
constexpr ImU32 grid_line = IM_COL32(34, 44, 66, 255);
constexpr ImU32 border = IM_COL32(70, 92, 138, 255);
constexpr float figure_units = 0.9F;
constexpr float min_figure_pixels = 5;

// Each begins at its nose, and is filled as a fan from there.
std::array<ImVec2, 4> dart() { return {{{0, 1}, {0.75F, -0.8F}, {0, -0.4F}, {-0.75F, -0.8F}}}; }
std::array<ImVec2, 4> kite() { return {{{0, 1}, {0.8F, -0.1F}, {0, -0.85F}, {-0.8F, -0.1F}}}; }

}  // namespace

ImU32 colour_of(tickflock::PlayerId player) {
  if (player == 0) return IM_COL32(128, 140, 162, 255);
  // Steps of the golden angle keep players who join one after another far apart.
  return ImColor::HSV(static_cast<float>(std::fmod(player * 0.381966, 1)), 0.65F, 1);
}

void paint_ground(ImDrawList& canvas, const Camera& camera, float world_size) {
  const float half = world_size / 2;
  canvas.AddRectFilled(camera.to_screen(-half, half), camera.to_screen(half, -half), ground);
  const float gap = std::exp2(std::ceil(std::log2(40 / camera.scale)));
  const tickflock::Rect view = camera.view();
  const auto lines = [&](float min, float max, auto draw) {
    for (auto line = std::llround(std::ceil(std::max(min, -half) / gap));
         static_cast<float>(line) * gap < std::min(max, half); ++line)
      draw(static_cast<float>(line) * gap);
  };
  lines(view.min_x, view.max_x,
        [&](float x) { canvas.AddLine(camera.to_screen(x, half), camera.to_screen(x, -half), grid_line); });
  lines(view.min_y, view.max_y,
        [&](float y) { canvas.AddLine(camera.to_screen(-half, y), camera.to_screen(half, y), grid_line); });
  canvas.AddRect(camera.to_screen(-half, half), camera.to_screen(half, -half), border, 0, 0, 2);
}

void paint_figures(ImDrawList& canvas, const Camera& camera, const Figures& figures, tickflock::PlayerId player) {
  const float radius = std::max(min_figure_pixels, figure_units * camera.scale);
  const tickflock::Rect view = camera.view();
  for (const Figure& figure : figures) {
    if (!view.contains(figure.x, figure.y)) continue;
    const bool arrived = figure.image == "Sprite2";
    const ImVec2 centre = camera.to_screen(figure.x, figure.y);
    const float radians = figure.rotation * std::numbers::pi_v<float> / 180;
    const float cosine = std::cos(radians) * radius;
    const float sine = std::sin(radians) * radius;
    std::array<ImVec2, 4> points = arrived ? kite() : dart();
    for (ImVec2& point : points)
      point = {centre.x + (point.x * cosine) - (point.y * sine), centre.y - (point.x * sine) - (point.y * cosine)};
    canvas.AddConvexPolyFilled(points.data(), 4, colour_of(figure.owner));
    if (arrived) canvas.AddCircleFilled(centre, radius * 0.3F, ground, 8);
    if (figure.owner == player) canvas.AddPolyline(points.data(), 4, IM_COL32_WHITE, ImDrawFlags_Closed, 1.2F);
  }
}

}  // namespace movers
