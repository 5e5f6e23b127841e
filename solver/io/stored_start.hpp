// The start of a case with `initial.from`.
#pragma once

#include "solver/case/case.hpp"
#include "solver/state/snapshot.hpp"

namespace millrace {

/// Throws InputError unless the problem's initial file has a velocity over the whole box. Passes if there is none.
void check_stored_start(const Problem& problem);

/// The range in the fluid of each scalar that the file has.
std::vector<std::optional<Interval>> stored_ranges(const Problem& problem);

/// Whether the file is a checkpoint with the same grid and bodies, whose pressure therefore fits its velocity.
bool has_fitting_pressure(const Problem& problem, const BodyGeometry* solid);

/// Interpolates that file's velocity and scalars into the snapshot. A scalar that it lacks gets its own `initial`.
/// A fitting pressure is taken too.
void read_stored_start(const Problem& problem, Snapshot& snapshot);

}  // namespace millrace
