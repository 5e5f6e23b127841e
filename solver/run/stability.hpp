// Warnings before a run, and the explanation after one has blown up.
#pragma once

#include "solver/case/case.hpp"
#include "solver/state/snapshot.hpp"

namespace millrace {

/// The largest |u|/dx + |v|/dy + |w|/dz of the initial velocity as written, sampled on at most 64 cells an axis.
/// Throws InputError, with the place, if it or the acceleration is not finite.
double sample_initial_cfl_rate(const Case& setup);

/// The largest stable dt while the flow has this speed.
double stability_limit(const Case& setup, const BodyGeometry* solid, double cfl_rate);

/// Empty unless the case's dt or cfl is above the stability limit.
std::string stability_warning(const Case& setup, const BodyGeometry* solid, double cfl_rate);

/// The clock sees what a step's last stage spoils only a step later.
bool is_finite(const Case& setup, const Snapshot& snapshot);

/// Gives the step, the field and the place, and advice.
std::string explain_divergence(const Case& setup, const Snapshot& snapshot);

}  // namespace millrace
