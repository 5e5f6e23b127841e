// The operations from which the general step, the start and the output are recorded.
#pragma once

#include "kernels/monitors.hpp"
#include "solver/flow/boundaries.hpp"
#include "solver/pressure/direct_solver.hpp"

namespace millrace {

template <class T, int Dim>
class Flow {
 public:
  /// `setup` gets the kernels that must run once first.
  Flow(Program& setup, const Problem& problem, bool tuned_solver);

  /// predicted = one Runge-Kutta stage of the velocity. The last stage also notes the largest speed.
  void predict(Program& program, int stage) const;

  /// velocity = predicted less its divergent part, with ghosts. Optionally notes the largest change.
  void project(Program& program, bool note_change = false) const;

  /// Sets the velocity from the case, and notes its speed, its tendency, and that tendency's speed in `acceleration`.
  void initialise(Program& program, Peak* acceleration) const;

  /// Solves L p = D R(u) for the finished velocity: a stage's own pressure lags behind. Overwrites `predicted`.
  void find_pressure(Program& program) const;

  void measure(Program& program, HistoryRow* rows) const;

  const Problem problem;
  const Fields<T> fields;
  const Boundaries<T, Dim> boundaries;
  const DirectSolver<T, Dim> solver;

 private:
  void solve_pressure(Program& program) const;
  Int3 cells() const { return fields.geometry.layout.cells; }
};

}  // namespace millrace
