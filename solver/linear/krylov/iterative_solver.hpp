// The pressure solve among bodies: conjugate gradients in a loop that the device ends.
#pragma once

#include "solver/linear/krylov/multigrid.hpp"
#include "solver/linear/poisson/direct_solver.hpp"

namespace millrace {

template <class T, int Dim>
class IterativeSolver {
 public:
  /// Preconditions with `direct`, or else with multigrid in its array.
  IterativeSolver(Device& device, const MaskedLaplacian<T, Dim>& laplacian, const Obstacles& obstacles,
                  const DirectSolver<T, Dim>& direct, bool multigrid, GhostFiller<T> fill_ghosts);

  /// Solves D m G phi = D velocity, and fills phi's ghosts. Supplies the rules' condition itself.
  void record(Program& program, const Components<T>& velocity, IterationRules rules) const;

  T* phi() const { return vectors_.solution; }
  Iteration* state() const { return vectors_.state; }
  /// 1 / the fluid's volume, or 0 if a face fixes the pressure.
  double mean_weight() const { return mean_weight_; }

 private:
  using Operator = MaskedLaplacian<T, Dim>;

  Operator laplacian_;
  const DirectSolver<T, Dim>& direct_;
  GhostFiller<T> fill_ghosts_;
  std::unique_ptr<Multigrid<T, Dim>> multigrid_;
  KrylovVectors<T> vectors_;
  double mean_weight_;
};

}  // namespace millrace
