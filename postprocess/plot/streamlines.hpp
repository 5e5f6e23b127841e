// Evenly spaced streamlines, after Jobard and Lefer (1997).
#pragma once

#include "postprocess/plot/canvas.hpp"
#include "postprocess/plot/plane.hpp"

namespace millrace {

/// Of the velocity within the plane, as lines on the page that run with the flow. The `window` fills the `box`.
std::vector<Polyline> trace_streamlines(const Plane& plane, const Window& window, const Rectangle& box);

}  // namespace millrace
