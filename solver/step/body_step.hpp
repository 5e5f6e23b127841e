// The step of a case with bodies, on every back end. Its pressure is part of the state: see
// kernels/step/incremental.hpp.
#pragma once

#include "solver/linear/krylov/iterative_solver.hpp"
#include "solver/step/flow.hpp"
#include "solver/step/step.hpp"
#include "solver/terms/immersed/immersed_boundary.hpp"

namespace millrace {

template <class T, int Dim>
class BodyStep final : public Step {
 public:
  /// `prepare` gets the kernels that must run once first. The settings name a preconditioner. `rows` is the number of
  /// history rows that a launch may collect.
  BodyStep(Program& prepare, const Flow<T, Dim>& flow, const BodyGeometry& solid, Int3 order,
           const IterationSettings& settings, int rows);

  std::string name() const override {
    return preconditioner_names.at(static_cast<std::size_t>(settings_.preconditioner)) + std::string("-CG");
  }
  int words_moved() const override;
  void record(Program& program, const EndOfStep& end_of_step) const override;

  /// Brings the loads in current_record() up to date.
  void settle(Program& program) const override;

  // In place of Flow's own.
  void initialise(Program& program, MaxNorm* acceleration) const;
  void resume(Program& program) const;
  void measure(Program& program, HistoryRow* rows, Clock* clock) const;

  double* current_record() const { return record_; }
  const BodyMeasures& measures() const { return measures_; }

 private:
  BodyStep(Program& prepare, const Flow<T, Dim>& flow, const BodyGeometry& solid, Int3 order,
           const IterationSettings& settings, int rows, const Obstacles& obstacles);

  void predict(Program& program, int stage) const;
  /// Completes `predicted`, and finds its potential.
  void solve(Program& program, int stage) const;
  void iterate(Program& program, int stage) const;
  void correct(Program& program, const Components<T>& result, const PressureIncrement<T>& increment, int stage) const;
  const Layout& cells() const { return fields_.geometry.layout; }

  const Flow<T, Dim>& flow_;
  const Fields<T>& fields_;
  IterationSettings settings_;
  ImmersedBoundary<T, Dim> walls_;
  IterativeSolver<T, Dim> solver_;
  double* record_;
  double* wall_gradient_squares_;
  BodyMeasures measures_;
};

}  // namespace millrace
