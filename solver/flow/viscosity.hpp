// Records the velocity's implicit diffusion: see kernels/implicit.hpp.
#pragma once

#include "kernels/immersed.hpp"
#include "solver/flow/boundaries.hpp"
#include "solver/flow/scene.hpp"
#include "solver/pressure/helmholtz.hpp"

namespace millrace {

/// The velocity's matrix, in the solver's order of axes.
Ties find_velocity_ties(const Scene& scene, const Layout& layout);

template <class T, int Dim>
class ImplicitViscosity {
 public:
  /// `problem` is the scene's, with its axes reordered. `spare` is an array that solve() may overwrite.
  ImplicitViscosity(Device& device, const Scene& scene, const Problem& problem, const Fields<T>& fields,
                    const Boundaries<T, Dim>& boundaries, T* spare);

  /// predicted = the right-hand side. The last stage also notes the largest speed.
  void predict(Program& program, int stage) const;
  /// predicted = u*, once the boundaries have completed the stage.
  void solve(Program& program, int stage) const;
  /// result = predicted less the gradient of phi, and the pressure rises. A stage of -1 is none.
  void correct(Program& program, int stage, const Components<T>& result, const PressureIncrement<T>& increment) const;

  int words_moved() const { return helmholtz_->words_moved(); }

 private:
  /// Among bodies the scheme is backward Euler, which damps what each projection does to the points at a surface.
  Spread spread(int stage, double viscosity) const {
    return {fields_.clock, wray::span(stage) * viscosity, scene_.solid != nullptr};
  }
  const Layout& cells() const { return fields_.geometry.layout; }

  Scene scene_;
  const Problem& problem_;
  const Fields<T>& fields_;
  const Boundaries<T, Dim>& boundaries_;
  std::unique_ptr<Helmholtz<T>> helmholtz_;
  T* set_aside_;
};

}  // namespace millrace
