// Records what the bodies' surfaces do to the flow, and what the flow does to them.
#pragma once

#include "solver/runtime/program.hpp"
#include "solver/state/fields.hpp"
#include "solver/terms/immersed/body_tables.hpp"

namespace millrace {

template <class T, int Dim>
class ImmersedBoundary {
 public:
  /// Besides the Runge-Kutta stages:
  static constexpr int initial = -1;
  static constexpr int tendency = -2;

  ImmersedBoundary(Device& device, const BodyGeometry& solid, Int3 order, const Fields<T>& fields);

  /// Evaluates the surface velocities at the clock's time.
  void evaluate(Program& program) const;

  /// Adds the surfaces' share to the right-hand side of implicit diffusion.
  void pull(Program& program, int stage) const;
  /// Completes `predicted` at the surfaces, and balances each region's flux.
  void complete(Program& program, int stage, bool was_pulled) const;

  /// Between a stage's solve and its correction. With `initial`, takes the forces of the present instant.
  void note_forces(Program& program, int stage, const PressureIncrement<T>& increment) const;

  /// Writes the last step's loads, body after body.
  void sum_loads(Program& program, double* loads) const;

  /// What the cut links add to the sum of |grad u|^2.
  void measure(Program& program, double* gradient_squares) const;

 private:
  void evaluate(Program& program, int stage) const;

  Fields<T> fields_;
  BodyTables<T> tables_;
  bool changes_;
  T* values_;
  double* forces_;
  double* net_outflow_;
};

}  // namespace millrace
