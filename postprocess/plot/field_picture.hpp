// A plane in colour, with its bodies, streamlines and colour bar.
#pragma once

#include "postprocess/plot/axes.hpp"
#include "postprocess/plot/colours.hpp"
#include "postprocess/plot/scenery.hpp"

namespace millrace {

/// Such as "cavity, z = 0.5, t = 20".
std::string describe_plane(const std::string& name, const Plane& plane, int dimensions);

/// Draws streamlines if the plane has a velocity.
void draw_plane(const Plane& plane, const Window& window, const ColourScale& colours,
                std::span<const PlacedBody> bodies, const Page& page);

}  // namespace millrace
