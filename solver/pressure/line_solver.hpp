// The tridiagonal solves along the last axis.
#pragma once

#include "solver/pressure/axis_operator.hpp"
#include "solver/runtime/program.hpp"

namespace millrace {

template <class T>
class LineSolver {
 public:
  /// `eigenvalues` are those of the other axes; `scale` multiplies the right-hand side.
  LineSolver(Program& setup, const Layout& layout, int axis, const AxisOperator& op,
             const std::array<std::vector<double>, 2>& eigenvalues, bool singular, double scale);

  void record(Program& program, T* field) const;

 private:
  Layout layout_;
  int axis_;
  T scale_;
  LineFactors<T> factors_{};
};

}  // namespace millrace
