#pragma once

#include "solver/geometry/body_geometry.hpp"
#include "solver/state/levels.hpp"

namespace millrace {

/// From the values at t = 0 alone, so that no bit depends on the run's end. `stored` may give the range of each scalar
/// in the file that the run starts from.
Levels choose_levels(const Problem& problem, const BodyGeometry* solid,
                     const std::vector<std::optional<Interval>>& stored = {});

}  // namespace millrace
