// The second difference along one axis, and the modes that make it diagonal.
#pragma once

#include "kernels/linear/tridiagonal.hpp"
#include "solver/grid/axis.hpp"

namespace millrace {

struct AxisOperator {
  Axis axis;
  bool periodic = false;
  bool fixed_low = false;  ///< the value is zero at that end; otherwise its gradient is
  bool fixed_high = false;
  bool on_faces =
      false;  ///< the unknowns are on the cells' high faces; one on the box stands apart, with the value zero

  int size() const { return axis.cells(); }
  bool is_singular() const { return !fixed_low && !fixed_high && (periodic || !on_faces); }
  bool has_known_modes() const { return axis.is_uniform() && (periodic || !on_faces); }
  bool has_fast_transform() const { return axis.is_uniform() && is_singular(); }
  std::vector<TridiagonalRow<double>> rows() const;
};

/// `forward` and `backward` are inverse matrices, stored by columns `pitch` apart and padded with zeros.
struct Modes {
  std::vector<double> eigenvalues;  ///< negated, so none is negative; a singular operator's first is exactly zero
  std::vector<double> forward;
  std::vector<double> backward;
  int pitch = 0;
};

/// Of a uniform axis, in the order in which Hartley and cosine transforms return the modes.
std::vector<double> uniform_eigenvalues(const AxisOperator& op);

/// With `sizes_only`, the matrices are left empty.
Modes find_modes(const AxisOperator& op, bool sizes_only = false);

}  // namespace millrace
