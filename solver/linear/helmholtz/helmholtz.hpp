// Solves (1 - b L) change = r for implicit diffusion.
#pragma once

#include "kernels/grid/cell_flags.hpp"
#include "solver/linear/poisson/direct_solver.hpp"

namespace millrace {

/// Of one scalar, or of the velocity's components, which lie `layout.size` apart.
template <class T>
class Helmholtz {
 public:
  virtual ~Helmholtz() = default;

  /// Comes before the kernels that write r, and runs beside them.
  virtual void prepare(Program& /*program*/, Spread /*spread*/) const {}
  /// Replaces r in `field` by before + change.
  virtual void solve(Program& program, Spread spread, T* field, const T* before) const = 0;
  /// Whether solve_lines() can be used: L has the last axis alone, and a GPU scans along it.
  virtual bool scans_lines() const { return false; }
  /// Solves (L - 1 / b) to = from. The two may be the same array.
  virtual void solve_lines(Program& /*program*/, T* /*from*/, T* /*to*/) const {}
  /// Array entries that one solve reads and writes, per cell; for an iteration, with two sweeps.
  virtual int words_moved() const = 0;
};

/// For the empty box, with the operators of each field. With `lines_only`, L has the last axis alone. `spare` is an
/// array that is free during a solve.
template <class T>
std::unique_ptr<Helmholtz<T>> make_direct_helmholtz(Device& device, const Geometry<T>& geometry,
                                                    const std::vector<std::vector<AxisOperator>>& operators,
                                                    bool lines_only, bool tuned, T* spare);

/// The matrix of kernels/linear/chebyshev.hpp, on the host and with its ghosts. A dry device needs no entries.
struct DiffusionMatrix {
  int fields = 1;
  std::vector<CellFlags> neighbours;
  std::vector<double> diagonal;
};

/// For any boundaries. The error of a change is at most `tolerance` times its size.
template <class T>
std::unique_ptr<Helmholtz<T>> make_chebyshev_helmholtz(Device& device, const Geometry<T>& geometry, const Grid& grid,
                                                       const DiffusionMatrix& matrix, double tolerance);

}  // namespace millrace
