// The tridiagonal solves along the last axis.
#pragma once

#include "kernels/clock.hpp"
#include "solver/pressure/axis_operator.hpp"
#include "solver/runtime/program.hpp"

namespace millrace {

template <class T>
class LineSolver {
 public:
  /// `eigenvalues` are those of the other axes; `scale` multiplies the right-hand side.
  LineSolver(Program& setup, const Layout& layout, int axis, const AxisOperator& op,
             const std::array<std::vector<double>, 2>& eigenvalues, bool singular, double scale, bool tuned);

  /// Only the scan can write to another array than it reads. A wanted `tick` is called on the way.
  void record(Program& program, T* from, T* to, const Tick& tick) const;

  bool scans() const { return factors_.stored_every > 1; }
  int words_moved() const { return scans() ? 2 : 6; }

 private:
  /// Picks the shape of the scan, and returns its rows to a thread: 1 if the lines are too long for it.
  int plan_scan(const DeviceTraits& device, const AxisOperator& op, Int3 columns);

  Layout layout_;
  int axis_;
  T scale_;
  LineFactors<T> factors_{};
  Int3 block_{};
  bool uniform_ = false;
  const T* pinned_pivots_ = nullptr;
};

}  // namespace millrace
