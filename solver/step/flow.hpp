// The operations from which the general step, the start and the output are recorded.
#pragma once

#include "kernels/diagnostics/energy.hpp"
#include "solver/linear/poisson/direct_solver.hpp"
#include "solver/step/implicit_viscosity.hpp"
#include "solver/terms/flow_rate.hpp"
#include "solver/terms/les.hpp"
#include "solver/terms/scalars/scalars.hpp"

namespace millrace {

template <class T, int Dim>
class Flow {
 public:
  /// `prepare` gets the kernels that must run once first. A launch may collect this many history `rows`.
  Flow(Program& prepare, const Plan& plan, int rows);

  /// predicted = one Runge-Kutta stage of the velocity, or the right-hand side for its change. The last stage also
  /// notes the largest CFL rate.
  void predict(Program& program, int stage) const;

  /// velocity = predicted less its divergent part, with ghosts. Stage 0 notes the largest change, and -1 is no stage.
  void project(Program& program, int stage) const;
  /// Fills the ghosts of a new velocity and of the held pressure, and finds the eddy viscosity.
  void complete_state(Program& program, int stage) const;

  /// Adds the accelerations f of the case and of its eddies, as the stage starts: dt f times each weight to `predicted`
  /// and to `base`. Raises `change`, unless null, to the largest dt |f|.
  void accelerate(Program& program, int stage, double weight, double base_weight, MaxNorm* change = nullptr) const;

  /// predicted = the velocity that the case starts with, on the box too; or R(u) and the acceleration. Both ignore
  /// bodies.
  void evaluate_initial(Program& program) const;
  void evaluate_tendency(Program& program) const;

  /// Notes the velocity's CFL rate and, from its projected tendency in `base`, its rate of change and that tendency's
  /// CFL rate.
  void note_start(Program& program, MaxNorm* acceleration) const;

  /// Evaluates what the case prescribes at the clock's time, and fills the ghosts of a velocity from a checkpoint.
  void resume(Program& program) const;

  /// Sets the velocity from the case, and ends with note_start().
  void initialise(Program& program, MaxNorm* acceleration) const;

  /// Solves L p = D R(u) for the finished velocity: a stage's own pressure lags behind. Overwrites `predicted`.
  void find_pressure(Program& program) const;

  /// `bodies` has a width of zero if there are none.
  void measure(Program& program, HistoryRow* rows, Clock* clock, const BodyMeasures& bodies = {}) const;

  /// Array entries per cell that scalars, eddies and implicit viscosity add to a stage.
  int added_words() const {
    return scalars.words_moved() + (problem.turbulence.is_modelled() ? 5 * Dim + 2 : 0) +
           (viscosity ? viscosity->words_moved() + 3 : 0);
  }

  const Problem problem;
  const Fields<T> fields;
  const Boundaries<T, Dim> boundaries;
  const DirectSolver<T, Dim> solver;
  const Scalars<T, Dim> scalars;
  const SubgridModel<T, Dim> subgrid;
  const FlowRate<T, Dim> bulk;
  const std::unique_ptr<const ImplicitViscosity<T, Dim>> viscosity;  ///< null if it is explicit

 private:
  void solve_pressure(Program& program) const;
  /// With implicit viscosity, the held pressure rises by `weight` times the solution, over dt in a stage.
  void correct(Program& program, int stage, const Components<T>& result, double weight) const;
  void evaluate_acceleration(Program& program, int stage) const;
  const Layout& cells() const { return fields.geometry.layout; }

  Int3 order_;
  const Iteration* no_iteration_;  ///< all zeros
  VectorCode acceleration_code_;
  Acceleration<T> prescribed_;  ///< the fields' own, unless other terms add to it
};

}  // namespace millrace
