// The start of a case with `initial.from`.
#pragma once

#include "solver/case/case.hpp"
#include "solver/state/snapshot.hpp"

namespace millrace {

/// Throws InputError unless the problem's initial file has a velocity over the whole box. Passes if there is none.
void check_stored_start(const Problem& problem);

/// Interpolates that file's velocity and scalars into the snapshot. A scalar that it lacks gets its own `initial`.
void read_stored_start(const Problem& problem, Snapshot& snapshot);

}  // namespace millrace
