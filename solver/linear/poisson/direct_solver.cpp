#include "solver/linear/poisson/direct_solver.hpp"

#include <algorithm>

#include "kernels/step/projection.hpp"
#include "solver/runtime/halos.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {

template <class T, int Dim>
DirectSolver<T, Dim>::DirectSolver(Program& prepare, const Geometry<T>& geometry,
                                   const std::vector<AxisOperator>& operators, bool tuned)
    : geometry_(geometry), passes_(prepare.device(), geometry, operators, tuned) {
  Device& device = prepare.device();
  const Layout& layout = geometry.layout;
  const bool singular =
      std::all_of(operators.begin(), operators.end(), [](const auto& op) { return op.is_singular(); });
  lines_ = std::make_unique<TridiagonalSolver<T>>(device, layout, Dim - 1, operators.back(), passes_.eigenvalues,
                                                  singular, 1 / passes_.gain, tuned);
  lines_->factor(prepare);
  pressure_ = device.allocate<T>(layout.size, layout.origin);
  if (passes_.needs_spare) spare_ = device.allocate<T>(layout.size, layout.origin);
}

template <class T, int Dim>
void DirectSolver<T, Dim>::record(Program& program, const Components<T>& velocity) const {
  exchange_halos(program, geometry_, velocity[Dim - 1], {1, 1, 0});
  for_each(program, "divergence", geometry_.layout, Divergence<T, Dim>{geometry_, velocity, pressure_});
  record_passes(program, pressure_, 0, {});
}

template <class T, int Dim>
void DirectSolver<T, Dim>::record(Program& program, const PartialDivergence<T>& partial, T* result,
                                  const EndOfStep& end_of_step) const {
  const bool completed = first_pass().completes_divergence();
  if (completed) {
    passes_.record_completing(program, partial, result);
  } else {
    for_each(program, "complete divergence", geometry_.layout, CompleteDivergence<T>{geometry_, partial, result});
  }
  record_passes(program, result, completed ? 1 : 0, end_of_step);
}

template <class T, int Dim>
void DirectSolver<T, Dim>::record_passes(Program& program, T* field, std::size_t first,
                                         const EndOfStep& end_of_step) const {
  passes_.record(program, field, spare_, first, [&](T* modes) { lines_->record(program, modes, modes, end_of_step); });
}

template class DirectSolver<float, 2>;
template class DirectSolver<float, 3>;
template class DirectSolver<double, 2>;
template class DirectSolver<double, 3>;

}  // namespace millrace
