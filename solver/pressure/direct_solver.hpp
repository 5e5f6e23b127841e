// Solves L p = D u in the empty box: diagonalise all axes but the last, solve along the last, and transform back.
#pragma once

#include "solver/pressure/line_solver.hpp"
#include "solver/pressure/pass.hpp"

namespace millrace {

template <class T, int Dim>
class DirectSolver {
 public:
  /// `setup` gets the kernels that must run once first. `tuned` allows other passes than the dense ones.
  DirectSolver(Program& setup, const Geometry<T>& geometry, const std::vector<AxisOperator>& operators, bool tuned);

  /// Leaves the solution in pressure(), without ghosts. With no fixed end, its constant part is arbitrary.
  void record(Program& program, const Components<T>& velocity) const;

  T* pressure() const { return pressure_; }

 private:
  Geometry<T> geometry_;
  std::vector<std::unique_ptr<Pass<T>>> passes_;
  std::optional<LineSolver<T>> lines_;
  T* pressure_ = nullptr;
  T* spare_ = nullptr;
};

}  // namespace millrace
