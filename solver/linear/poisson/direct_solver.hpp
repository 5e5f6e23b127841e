// Solves L p = D u in the empty box: diagonalise all axes but the last, solve along the last, and transform back.
#pragma once

#include "solver/linear/poisson/pass.hpp"
#include "solver/linear/poisson/tridiagonal_solver.hpp"

namespace millrace {

/// The passes that take a field to the modes of all axes but the last.
template <class T>
struct Passes {
  /// `tuned` allows other passes than the dense ones.
  Passes(Device& device, Geometry<T> geometry, const std::vector<AxisOperator>& operators, bool tuned);

  /// Goes forward from pass `first`, lets `solve` work on the modes in place, and goes all the way back. A pass that is
  /// not in place comes twice, so the result ends in `field`.
  void record(Program& program, T* field, T* spare, std::size_t first, const std::function<void(T*)>& solve) const;
  /// In place of the first pass forward, which must be able to.
  void record_completing(Program& program, PartialDivergence<T> partial, T* field) const;

  Offset start;  ///< of this rank's layers, which the passes take for a grid of their own
  std::vector<std::unique_ptr<Pass<T>>> list;
  std::array<std::vector<double>, 2> eigenvalues{{{0}, {0}}};
  double gain = 1;
  bool needs_spare = false;
};

template <class T, int Dim>
class DirectSolver {
 public:
  /// `prepare` gets the kernels that must run once first.
  DirectSolver(Program& prepare, const Geometry<T>& geometry, const std::vector<AxisOperator>& operators, bool tuned);

  /// Leaves the solution in pressure(), without ghosts. With no fixed end, its constant part is arbitrary.
  void record(Program& program, const Components<T>& velocity) const;

  /// The same for a right-hand side that is in pressure() already.
  void record(Program& program) const { record_passes(program, pressure_, 0, {}); }

  /// The same for the tiled step, into any field. A wanted `end_of_step` is called once the velocity has been read.
  void record(Program& program, const PartialDivergence<T>& partial, T* result, const EndOfStep& end_of_step) const;

  /// Array entries that one solve reads and writes, per cell, from the divergence on.
  int words_moved() const { return 4 * static_cast<int>(passes_.list.size()) + lines_->words_moved(); }

  // For a fused step that arranges the parts itself.
  const Pass<T>& first_pass() const { return *passes_.list.front(); }
  const TridiagonalSolver<T>& lines() const { return *lines_; }

  T* pressure() const { return pressure_; }

 private:
  void record_passes(Program& program, T* field, std::size_t first, const EndOfStep& end_of_step) const;

  Geometry<T> geometry_;
  Passes<T> passes_;
  std::unique_ptr<TridiagonalSolver<T>> lines_;
  T* pressure_ = nullptr;
  T* spare_ = nullptr;
};

}  // namespace millrace
