// The solver holds the pressure and the scalars as differences from these levels. So 101325 Pa or 293 K cost no digits,
// and do not multiply the divergence that an iteration leaves. All that is reported has the levels added again.
#pragma once

#include <vector>

#include "kernels/grid/linear_field.hpp"
#include "solver/case/problem.hpp"

namespace millrace {

struct Levels {
  struct OfScalar {
    double level = 0;
    double reference = 0;  ///< of its buoyancy. The case's own differs by a uniform force, which `pressure` balances.

    bool operator==(const OfScalar&) const = default;
  };

  Levels() = default;
  /// None: the solver holds the values themselves.
  explicit Levels(const Problem& problem) {
    for (const Scalar& scalar : problem.scalars) scalars.push_back({0, scalar.reference});
  }

  LinearField pressure;  ///< kinematic, in the case's own order of axes
  double ambient = 0;    ///< the pressure that forces on bodies leave out
  std::vector<OfScalar> scalars;

  bool operator==(const Levels&) const = default;
};

}  // namespace millrace
