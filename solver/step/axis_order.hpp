// The solver may take the axes in another order than the case does. Only Simulation and the lists of points know.
#pragma once

#include "solver/case/case.hpp"

namespace millrace {

/// Entry d is the case's axis that becomes the solver's axis d.
///
/// The last axis is solved by sweeps, which cost the same whatever its length, spacing and ends. So it goes to the axis
/// that would be dearest to transform, or to the only one with implicit diffusion, unless `implicit_axis` is -1.
Int3 choose_axis_order(const Case& setup, int implicit_axis);

/// -1 if the order makes a mirror image, else 1.
inline double handedness(Int3 order) { return order[1] == (order[0] + 1) % 3 ? 1 : -1; }

constexpr Int3 unchanged_order{0, 1, 2};

/// Leaves the bodies, the scalars' conditions and the terms' own settings as they are.
Problem reorder_axes(const Problem& problem, Int3 order);

}  // namespace millrace
