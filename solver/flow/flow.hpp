// The operations from which the general step, the start and the output are recorded.
#pragma once

#include "kernels/monitors.hpp"
#include "solver/flow/scalars.hpp"
#include "solver/pressure/direct_solver.hpp"

namespace millrace {

template <class T, int Dim>
class Flow {
 public:
  /// `setup` gets the kernels that must run once first. A launch may collect this many history `rows`.
  Flow(Program& setup, const Scene& scene, bool tuned_solver, int rows);

  /// predicted = one Runge-Kutta stage of the velocity. The last stage also notes the largest speed.
  void predict(Program& program, int stage) const;

  /// velocity = predicted less its divergent part, with ghosts. Optionally notes the largest change.
  void project(Program& program, bool note_change = false) const;

  /// Adds the case's acceleration f, as the stage starts: dt f times each weight to `predicted` and to `base`.
  /// Raises `change`, unless null, to the largest dt |f|.
  void accelerate(Program& program, int stage, double weight, double base_weight, Peak* change = nullptr) const;

  /// predicted = the velocity that the case starts with, on the box too; or R(u) and the acceleration. Both ignore
  /// bodies.
  void evaluate_initial(Program& program) const;
  void evaluate_tendency(Program& program) const;

  /// Notes the velocity's speed and, from its projected tendency in `base`, its rate of change and that tendency's
  /// speed.
  void note_start(Program& program, Peak* acceleration) const;

  /// Evaluates what the case prescribes at the clock's time, and fills the ghosts of a velocity from a checkpoint.
  void resume(Program& program) const;

  /// Sets the velocity from the case, and ends with note_start().
  void initialise(Program& program, Peak* acceleration) const;

  /// Solves L p = D R(u) for the finished velocity: a stage's own pressure lags behind. Overwrites `predicted`.
  void find_pressure(Program& program) const;

  /// `bodies` has a width of zero if there are none.
  void measure(Program& program, HistoryRow* rows, Clock* clock, const BodyMeasures& bodies = {}) const;

  const Problem problem;
  const Fields<T> fields;
  const Boundaries<T, Dim> boundaries;
  const DirectSolver<T, Dim> solver;
  const Scalars<T, Dim> scalars;

 private:
  void solve_pressure(Program& program) const;
  void evaluate_acceleration(Program& program, int stage) const;
  Int3 cells() const { return fields.geometry.layout.cells; }

  VectorCode acceleration_code_;
  Acceleration<T> prescribed_;  ///< the fields' own, unless other terms add to it
};

}  // namespace millrace
