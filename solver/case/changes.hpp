// When and how fast the values that a case prescribes change. docs/numerics.md describes the search.
#pragma once

#include "solver/case/case.hpp"

namespace millrace {

/// Where a run has no end, the sizes of its values are judged up to this time.
constexpr double horizon_without_end = 100;

struct Changes {
  /// Over a span, steps of up to `dt` follow the values. These may overlap.
  struct Pace {
    Interval span;
    double dt;
  };

  std::vector<Pace> paces;
  std::vector<double> jumps;  ///< in order
  std::vector<double> peaks;  ///< the times at which some value is least or greatest
  double last = 0;            ///< from here on all stay as they are; the end, if they never do
};

Changes find_changes(const Problem& problem, double end);

/// Far sooner, with the peaks of all, but only the first jumps of a value that has many.
Changes sketch_changes(const Problem& problem, double end);

}  // namespace millrace
