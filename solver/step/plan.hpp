#pragma once

#include "solver/step/step_limits.hpp"

namespace millrace {

/// A problem in the case's own order of axes, and how the solver takes it.
struct Plan {
  const Problem& problem;
  const BodyGeometry* solid;  ///< null without bodies
  Int3 order;                 ///< entry d is the case's axis that the solver calls d
  DiffusionPlan diffusion;
  bool tuned;  ///< whether the direct solvers may use tuned parts

  /// Whether implicit diffusion needs iterations.
  bool is_irregular() const { return solid != nullptr || !problem.patches.empty(); }
  bool has_implicit_viscosity() const { return diffusion.implicit && problem.viscosity > 0; }
  /// Of those iterations. Among bodies the scheme is of first order anyway.
  double diffusion_tolerance() const { return solid != nullptr ? 1e-3 : 1e-6; }

  /// A diffusivity along each of the solver's axes, as far as it is implicit, or as far as it is not.
  template <class T>
  std::array<T, 3> split(double diffusivity, bool implicit) const {
    std::array<T, 3> parts{};
    for (int d = 0; d < 3; ++d) parts[d] = diffusion.is_implicit(order[d]) == implicit ? T(diffusivity) : 0;
    return parts;
  }
};

}  // namespace millrace
