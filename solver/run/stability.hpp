// Warnings before and after a run, and the explanation after one has blown up.
#pragma once

#include "solver/runtime/ranks.hpp"
#include "solver/state/snapshot.hpp"
#include "solver/step/plan.hpp"

namespace millrace {

/// What is wrong with the case's settings and openings, while the flow has that CFL rate.
std::vector<std::string> plan_warnings(const Plan& plan, double cfl_rate);

/// Empty unless the steady test has passed a flow that is still far from steady. `speed` is the greatest that it had.
std::string steady_warning(const Plan& plan, const ClockState& clock, double speed);

struct Soundness {
  bool has_blown_up = false;
  std::vector<std::string>
      warnings;  ///< of scalars that have left their bounds, and of walls that the grid does not resolve
};

/// The clock sees what a step's last stage spoils only a step later, and a scalar only once it is vast.
/// Scalars that a program has written to have no known bounds. All ranks must call it, each with its own part.
Soundness judge_state(const Case& setup, const Snapshot& snapshot, const Ranks& ranks, bool knows_bounds);

/// Gives the step, the field and the place, and advice.
std::string explain_divergence(const Case& setup, const Snapshot& snapshot);

}  // namespace millrace
