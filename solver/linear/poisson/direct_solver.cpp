#include "solver/linear/poisson/direct_solver.hpp"

#include <algorithm>

#include "kernels/linear/modes.hpp"
#include "kernels/step/projection.hpp"
#include "solver/runtime/halos.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {
namespace {

/// cuBLAS's tiles are far larger than a short axis, and one thread to a cell beats it there.
template <class T>
class ShortPass final : public DensePass<T> {
 public:
  static constexpr int longest = 12;

  using DensePass<T>::DensePass;

  void record(Program& program, Direction direction, T* from, T* to) const override {
    for_each(program, this->name(direction), this->layout.cells,
             MultiplyAlong<T>{this->layout, this->axis, this->matrix(direction), this->pitch, from, to});
  }
};

/// Null if the axis has no fast transform on this device.
template <class T>
std::unique_ptr<Pass<T>> make_transform_pass([[maybe_unused]] Device& device, const Geometry<T>& geometry, int axis,
                                             const std::vector<AxisOperator>& operators) {
  if (!operators[axis].has_fast_transform()) return nullptr;
#if MILLRACE_CUDA
  if (device.traits().gpu) return make_gpu_transform_pass<T>(device, geometry, axis, operators);
#endif
  return make_fftw_pass<T>(geometry.layout, axis, operators);
}

template <class T>
std::unique_ptr<Pass<T>> make_dense_pass(Device& device, const Layout& layout, int axis, const Modes& modes,
                                         [[maybe_unused]] bool tuned) {
#if MILLRACE_CUDA
  if (device.traits().gpu) {
    if (tuned && layout.cells[axis] <= ShortPass<T>::longest)
      return std::make_unique<ShortPass<T>>(device, layout, axis, modes);
    auto small = tuned ? make_dense_rows_pass<T>(device, layout, modes) : nullptr;
    return small ? std::move(small) : make_cublas_pass<T>(device, layout, axis, modes);
  }
#endif
  return make_eigen_pass<T>(device, layout, axis, modes);
}

}  // namespace

template <class T>
Passes<T>::Passes(Device& device, Geometry<T> geometry, const std::vector<AxisOperator>& operators, bool tuned)
    : start(geometry.layout(geometry.layout.own().first)) {
  Layout& layout = geometry.layout;
  layout = {layout.own().extent, -1, 0, layout.layers, layout.row, layout.plane, layout.origin + start, layout.size};
  for (int axis = 0; axis + 1 < static_cast<int>(operators.size());) {
    auto pass = tuned ? make_transform_pass(device, geometry, axis, operators) : nullptr;
    if (pass) {
      for (int covered = 0; covered < pass->axes(); ++covered, ++axis)
        eigenvalues[axis] = uniform_eigenvalues(operators[axis]);
    } else {
      const Modes modes = find_modes(operators[axis], !device.traits().real);
      pass = make_dense_pass<T>(device, layout, axis, modes, tuned);
      if (!device.traits().real) device.allocate<T>(std::size_t{2} * modes.pitch * modes.pitch);
      eigenvalues[axis++] = modes.eigenvalues;
    }
    gain *= pass->gain();
    needs_spare |= !pass->is_in_place();
    list.push_back(std::move(pass));
  }
}

template <class T>
void Passes<T>::record(Program& program, T* field, T* spare, std::size_t first,
                       const std::function<void(T*)>& solve) const {
  const auto run = [&](const Pass<T>& pass, Direction direction) {
    pass.record(program, direction, element_of(field, start), element_of(pass.is_in_place() ? field : spare, start));
    if (!pass.is_in_place()) std::swap(field, spare);
  };
  for (std::size_t i = first; i < list.size(); ++i) run(*list[i], Direction::forward);
  solve(field);
  for (std::size_t i = list.size(); i-- > 0;) run(*list[i], Direction::backward);
}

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
  exchange_halos(program, geometry_, velocity[Dim - 1], {1, 1, true});
  for_each(program, "divergence", geometry_.layout, Divergence<T, Dim>{geometry_, velocity, pressure_});
  record_passes(program, 0, {});
}

template <class T, int Dim>
void DirectSolver<T, Dim>::record(Program& program, const PartialDivergence<T>& partial,
                                  const EndOfStep& end_of_step) const {
  const bool completed = first_pass().record_completing(program, partial, pressure_);
  if (!completed)
    for_each(program, "complete divergence", geometry_.layout, CompleteDivergence<T>{geometry_, partial, pressure_});
  record_passes(program, completed ? 1 : 0, end_of_step);
}

template <class T, int Dim>
void DirectSolver<T, Dim>::record_passes(Program& program, std::size_t first, const EndOfStep& end_of_step) const {
  passes_.record(program, pressure_, spare_, first,
                 [&](T* modes) { lines_->record(program, modes, modes, end_of_step); });
}

template struct Passes<float>;
template struct Passes<double>;
template class DirectSolver<float, 2>;
template class DirectSolver<float, 3>;
template class DirectSolver<double, 2>;
template class DirectSolver<double, 3>;

}  // namespace millrace
