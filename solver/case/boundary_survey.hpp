// What the prescribed boundary velocities do over a run, found by sampling them on the host.
#pragma once

#include "solver/case/case.hpp"

namespace millrace {

struct BoundarySurvey {
  double speed = 0;      ///< largest |u|/dx + |v|/dy + |w|/dz on a wall or an inflow
  double imbalance = 0;  ///< largest net flux through the inflows, as a share of their gross flux
  double imbalance_time = 0;
  std::string not_finite;  ///< describes a point where a value is not finite; else empty
};

/// Boundaries that change are sampled at 65 times up to `end`, or up to 100 if the run has no end.
BoundarySurvey survey_boundaries(const Problem& problem, double end);

}  // namespace millrace
