// The weights behind the probes, in the solver's order of axes.
#pragma once

#include "kernels/diagnostics/probes.hpp"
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
  ProbeTables(const Plan& plan, const Layout& layout);

  std::vector<std::string> names;  ///< of the columns
  std::vector<ProbeColumn> columns;
  std::vector<FieldTerm> terms;
};

}  // namespace millrace
