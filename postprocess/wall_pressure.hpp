// The pressure at a point so near a body that plain interpolation would reach into it.
#pragma once

#include "solver/io/frame.hpp"

namespace millrace {

/// Fits a quadratic to the fluid cells around the point, on its side of the body. NaN inside the body.
double fit_wall_pressure(const Grid& grid, const std::vector<bool>& solid, const Field& pressure, const Point& point);

}  // namespace millrace
