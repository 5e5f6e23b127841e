// The weights behind the probes and the walls' shear, in the solver's order of axes.
#pragma once

#include "kernels/diagnostics/probes.hpp"
#include "solver/runtime/ranks.hpp"
#include "solver/step/plan.hpp"

namespace millrace {

/// `field` counts the solver's velocity components, then the pressure, then the scalars.
struct FieldTerm {
  int field;
  Offset offset;
  double weight;
};

struct ProbeTables {
  /// Throws InputError if a probe is inside a body.
  ProbeTables(const Plan& plan, const std::vector<Probe>& probes, const Layout& layout);

  std::vector<ProbeColumn> columns;
  std::vector<FieldTerm> terms;
};

/// For MeasureShear. `problem` is the plan's, with its axes reordered.
template <int Dim>
std::vector<std::array<double, Dim - 1>> shear_weights(const Plan& plan, const Problem& problem,
                                                       const Shell<Dim>& shell, const Ranks& ranks);

}  // namespace millrace
