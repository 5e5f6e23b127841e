// One V-cycle, as a preconditioner. It smooths by a Chebyshev polynomial of Jacobi sweeps, which needs no colouring.
#pragma once

#include "kernels/linear/krylov.hpp"
#include "kernels/linear/multigrid.hpp"
#include "solver/linear/krylov/coarsening.hpp"
#include "solver/runtime/program.hpp"

namespace millrace {

/// Records the filling of a pressure's ghosts.
template <class T>
using GhostFiller = std::function<void(Program&, T*)>;

template <class T, int Dim>
class Multigrid {
 public:
  Multigrid(Device& device, const MaskedLaplacian<T, Dim>& laplacian, const Obstacles& obstacles,
            GhostFiller<T> fill_ghosts);

  void record(Program& program, const T* right_side, T* result) const;

 private:
  struct Level {
    int size;
    GraphLaplacian<T> op;
    const int* parents;  ///< of the finer level's nodes
    const int* first_child;
    const int* children;
    T* right_side;
    T* result;
    T* spare;
  };

  /// `below` is the number of the next coarser level.
  template <class Operator>
  void cycle(Program& program, const Operator& op, Int3 extent, const T* right_side, T* result, T* spare,
             std::size_t below) const;

  MaskedLaplacian<T, Dim> laplacian_;
  GhostFiller<T> fill_ghosts_;
  T* spare_;
  std::vector<Level> levels_;
  const double* coarsest_inverse_;
};

}  // namespace millrace
