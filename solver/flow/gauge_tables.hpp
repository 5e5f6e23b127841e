// The weights behind the probes and the walls' shear, in the solver's order of axes.
#pragma once

#include "kernels/gauges.hpp"
#include "solver/flow/scene.hpp"
#include "solver/runtime/ranks.hpp"

namespace millrace {

/// `field` counts the solver's velocity components, then the pressure, then the scalars.
struct FieldTerm {
  int field;
  Offset offset;
  double weight;
};

struct ProbeTables {
  /// Throws InputError if a probe is inside a body.
  ProbeTables(const Scene& scene, const std::vector<Probe>& probes, const Layout& layout);

  std::vector<ProbeColumn> columns;
  std::vector<FieldTerm> terms;
};

/// For MeasureShear. `problem` is the scene's, with its axes reordered.
template <int Dim>
std::vector<std::array<double, Dim - 1>> shear_weights(const Scene& scene, const Problem& problem,
                                                       const Shell<Dim>& shell, const Ranks& ranks);

}  // namespace millrace
