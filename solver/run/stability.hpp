// Warnings before a run, and the explanation after one has blown up.
#pragma once

#include "solver/state/snapshot.hpp"
#include "solver/step/plan.hpp"

namespace millrace {

/// Empty unless the case's dt or cfl is above the stability limit, while the flow has that CFL rate.
std::string stability_warning(const Plan& plan, double cfl_rate);

/// The clock sees what a step's last stage spoils only a step later.
bool is_finite(const Case& setup, const Snapshot& snapshot);

/// Gives the step, the field and the place, and advice.
std::string explain_divergence(const Case& setup, const Snapshot& snapshot);

}  // namespace millrace
