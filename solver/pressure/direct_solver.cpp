#include "solver/pressure/direct_solver.hpp"

#include <algorithm>
#include <ranges>

#include "kernels/projection.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {
namespace {

template <class T>
std::unique_ptr<Pass<T>> make_dense_pass(Device& device, const Layout& layout, int axis, const Modes& modes) {
#if MILLRACE_CUDA
  if (device.traits().gpu) return make_cublas_pass<T>(device, layout, axis, modes);
#endif
  return make_eigen_pass<T>(device, layout, axis, modes);
}

}  // namespace

template <class T, int Dim>
DirectSolver<T, Dim>::DirectSolver(Program& setup, const Geometry<T>& geometry,
                                   const std::vector<AxisOperator>& operators, bool tuned)
    : geometry_(geometry) {
  Device& device = setup.device();
  const Layout& layout = geometry.layout;
  std::array<std::vector<double>, 2> eigenvalues{{{0}, {0}}};
  double gain = 1;
  for (int axis = 0; axis < Dim - 1; ++axis) {
    const AxisOperator& op = operators[axis];
    if (tuned && !device.traits().gpu && op.axis.is_even()) {
      eigenvalues[axis] = even_eigenvalues(op);
      passes_.push_back(make_fftw_pass<T>(device, layout, axis, op));
    } else {
      const Modes modes = find_modes(op, !device.traits().real);
      eigenvalues[axis] = modes.eigenvalues;
      passes_.push_back(make_dense_pass<T>(device, layout, axis, modes));
    }
    gain *= passes_.back()->gain();
  }
  const bool singular =
      std::all_of(operators.begin(), operators.end(), [](const auto& op) { return op.is_singular(); });
  lines_.emplace(setup, layout, Dim - 1, operators.back(), eigenvalues, singular, 1 / gain);
  pressure_ = device.allocate<T>(layout.size, layout.origin);
  if (!std::all_of(passes_.begin(), passes_.end(), [](const auto& pass) { return pass->is_in_place(); })) {
    spare_ = device.allocate<T>(layout.size, layout.origin);
  }
}

template <class T, int Dim>
void DirectSolver<T, Dim>::record(Program& program, const Components<T>& velocity) const {
  T* field = pressure_;
  T* other = spare_;
  const auto run = [&](const Pass<T>& pass, Direction direction) {
    pass.record(program, direction, field, pass.is_in_place() ? field : other);
    if (!pass.is_in_place()) std::swap(field, other);
  };
  if (!passes_.front()->record_from_velocity(program, velocity, field)) {
    for_each(program, "divergence", geometry_.layout.cells, Divergence<T, Dim>{geometry_, velocity, field});
    run(*passes_.front(), Direction::forward);
  }
  for (std::size_t i = 1; i < passes_.size(); ++i) run(*passes_[i], Direction::forward);
  lines_->record(program, field);
  for (std::size_t i = passes_.size(); i-- > 0;) run(*passes_[i], Direction::backward);
}

template class DirectSolver<float, 2>;
template class DirectSolver<float, 3>;
template class DirectSolver<double, 2>;
template class DirectSolver<double, 3>;

}  // namespace millrace
