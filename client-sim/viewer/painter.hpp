#pragma once

#include "client-sim/viewer/camera.hpp"
#include "client-sim/viewer/views.hpp"

namespace movers {

ImU32 colour_of(tickflock::PlayerId player);

void paint_ground(ImDrawList& canvas, const Camera& camera, float world_size);
/// A Sprite is a dart and a Sprite2 a kite with a hollow eye. The player's own have a white edge.
void paint_figures(ImDrawList& canvas, const Camera& camera, const Figures& figures, tickflock::PlayerId player);

}  // namespace movers
