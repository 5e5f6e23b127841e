// Interval arithmetic on expressions. Unlike samples, it cannot miss a narrow peak or a short pulse.
#pragma once

#include "solver/case/expression.hpp"
#include "solver/grid/grid.hpp"

namespace millrace {

/// Holds every value that an expression takes where all its parts are finite, up to rounding. It narrows as its
/// arguments do.
struct Enclosure {
  double low;
  double high;
  bool may_jump = false;  ///< a comparison or a rounding in it is undecided, and counts

  double width() const { return high - low; }
};

/// `ranges` are those of x, y, z and t.
Enclosure enclose(const Expression& expression, const std::array<Interval, 4>& ranges);

struct Extreme {
  double value;
  Int3 cell;
  double time;
};

/// The least and the greatest finite value at the centres of some cells over a span of time, each to about a
/// hundredth of their difference. With no finite value, the first is above the second.
std::array<Extreme, 2> find_extremes(const Expression& expression, const Grid& grid, const Block& cells, Interval span);

}  // namespace millrace
