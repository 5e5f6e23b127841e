// The step of a case with bodies, on every back end. Its pressure is part of the state: see kernels/immersed.hpp.
#pragma once

#include "solver/flow/flow.hpp"
#include "solver/flow/step.hpp"
#include "solver/flow/walls.hpp"
#include "solver/pressure/iterative_solver.hpp"

namespace millrace {

template <class T, int Dim>
class BodyStep final : public Step {
 public:
  /// `setup` gets the kernels that must run once first. The settings name a preconditioner. `rows` is the number of
  /// history rows that a launch may collect.
  BodyStep(Program& setup, const Flow<T, Dim>& flow, const Solid& solid, Int3 order, const IterationSettings& settings,
           int rows);

  std::string name() const override {
    return preconditioner_names.at(static_cast<std::size_t>(settings_.preconditioner)) + std::string("-CG");
  }
  int words_moved() const override;
  void record(Program& program, const Tick& tick) const override;

  /// Brings the loads in current_record() up to date.
  void settle(Program& program) const override;

  // In place of Flow's own.
  void initialise(Program& program, Peak* acceleration) const;
  void resume(Program& program) const;
  void measure(Program& program, HistoryRow* rows, Clock* clock) const;

  double* current_record() const { return record_; }
  const BodyMeasures& measures() const { return measures_; }

 private:
  BodyStep(Program& setup, const Flow<T, Dim>& flow, const Solid& solid, Int3 order, const IterationSettings& settings,
           int rows, const Obstacles& obstacles);

  void predict(Program& program, int stage) const;
  /// Completes `predicted`, and finds its potential.
  void solve(Program& program, int stage) const;
  void iterate(Program& program, int stage) const;
  void correct(Program& program, const Components<T>& result, const PressureIncrement<T>& increment, int stage) const;
  const Layout& cells() const { return fields_.geometry.layout; }

  const Flow<T, Dim>& flow_;
  const Fields<T>& fields_;
  IterationSettings settings_;
  Walls<T, Dim> walls_;
  IterativeSolver<T, Dim> solver_;
  double* record_;
  double* wall_gradient_squares_;
  BodyMeasures measures_;
};

}  // namespace millrace
