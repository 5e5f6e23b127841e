// Records what holds a case's bulk velocity: see kernels/terms/flow_rate.hpp. Without one, nothing is recorded.
#pragma once

#include "solver/case/problem.hpp"
#include "solver/runtime/program.hpp"
#include "solver/state/fields.hpp"

namespace millrace {

template <class T, int Dim>
class FlowRate {
 public:
  /// Besides the Runge-Kutta stages:
  static constexpr int initial = -1;
  static constexpr int tendency = -2;

  FlowRate(Device& device, const Problem& problem, const Fields<T>& fields);

  /// Among bodies, once. `solve` must leave the potential of `predicted` in `phi`, and its mean in `mean`.
  void find_responses(Program& prepare, const std::function<void()>& solve, const T* phi, const double* mean) const;
  /// Shifts `predicted`. Among bodies this follows the solve, and changes its `phi`, but not the ghosts.
  void hold(Program& program, int stage, T* phi = nullptr) const;

 private:
  void measure(Program& program, const T* phi, Triple* mean) const;

  const Problem& problem_;
  const Fields<T>& fields_;
  Components<T> potentials_{};
};

}  // namespace millrace
