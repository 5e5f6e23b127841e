// Records the velocity's implicit diffusion: see kernels/step/implicit.hpp.
#pragma once

#include "kernels/step/incremental.hpp"
#include "solver/linear/helmholtz/helmholtz.hpp"
#include "solver/step/boundaries.hpp"
#include "solver/step/plan.hpp"

namespace millrace {

/// The velocity's matrix, in the solver's order of axes.
DiffusionMatrix find_viscous_matrix(const Plan& plan, const Layout& layout);

template <class T, int Dim>
class ImplicitViscosity {
 public:
  /// `spare` is an array that solve() may overwrite.
  ImplicitViscosity(Device& device, const Plan& plan, const Fields<T>& fields, const Boundaries<T, Dim>& boundaries,
                    T* spare);

  /// predicted = the right-hand side. The last stage also notes the largest CFL rate.
  void predict(Program& program, Moment moment) const;
  /// predicted = u*, once the boundaries have completed the stage.
  void solve(Program& program, Moment moment) const;
  /// result = predicted less the gradient of phi, and the pressure rises.
  void correct(Program& program, const Components<T>& result, const PressureIncrement<T>& increment) const;

  int words_moved() const { return helmholtz_->words_moved(); }
  const Helmholtz<T>& helmholtz() const { return *helmholtz_; }

  /// Among bodies the scheme is backward Euler, which damps what each projection does to the points at a surface.
  Spread spread(Moment moment, double viscosity) const {
    return {fields_.clock, wray::span(moment.stage()) * viscosity, plan_.solid != nullptr};
  }

 private:
  const Layout& cells() const { return fields_.geometry.layout; }

  const Plan& plan_;
  const Problem& problem_;
  const Fields<T>& fields_;
  const Boundaries<T, Dim>& boundaries_;
  std::unique_ptr<Helmholtz<T>> helmholtz_;
  T* set_aside_;
};

}  // namespace millrace
