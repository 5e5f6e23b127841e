// How far the bodies are from compact. The empty box's solver lets pressure pass through them, which misleads it where
// the way round is long.
#pragma once

#include "solver/geometry/body_geometry.hpp"

namespace millrace {

struct Proportions {
  double flatness = 0;             ///< the most of any connected solid: its width over its thickness, 3 to 4 for a ball
  double blockage = 0;             ///< the largest share of a plane of faces that is solid
  double least_thickness = never;  ///< in cells, of the fluid or of any connected solid but the specks
};

Proportions find_proportions(const BodyGeometry& solid);

/// Resolves `automatic`.
Preconditioner choose_preconditioner(const BodyGeometry& solid, Preconditioner asked);

}  // namespace millrace
