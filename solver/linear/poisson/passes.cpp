// Chooses the pass for each axis of the direct solver.
#include <bit>

#include "kernels/linear/modes.hpp"
#include "solver/linear/poisson/direct_solver.hpp"
#include "solver/linear/poisson/mirrored_modes.hpp"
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
  if (device.traits().gpu) {
    const auto is_power_of_two = [&](int d) { return std::has_single_bit(static_cast<unsigned>(operators[d].size())); };
    if (axis == 0 && operators.size() == 3 && operators[1].has_fast_transform() &&
        !(is_power_of_two(0) && is_power_of_two(1))) {
      if (auto planes = make_mixed_radix_plane_pass<T>(device, geometry)) return planes;
    }
    auto pass = make_gpu_transform_pass<T>(device, geometry, axis, operators);
    return pass ? std::move(pass) : make_mixed_radix_pass<T>(device, geometry, axis);
  }
#endif
  return make_fftw_pass<T>(geometry.layout, axis, operators);
}

template <class T>
std::unique_ptr<Pass<T>> make_library_pass(Device& device, const Layout& layout, int axis, const Modes& modes) {
  if (!device.traits().real) device.allocate<T>(std::size_t{2} * modes.pitch * modes.pitch);
#if MILLRACE_CUDA
  if (device.traits().gpu) return make_cublas_pass<T>(device, layout, axis, modes);
#endif
  return make_eigen_pass<T>(device, layout, axis, modes);
}

/// Two products of half the size. Going forward, it overwrites its source.
template <class T>
class MirroredPass final : public Pass<T> {
 public:
  MirroredPass(Device& device, const Layout& layout, int axis, const MirroredModes& modes)
      : layout_(layout), half_(layout), axis_(axis) {
    half_.cells[axis] /= 2;
    for (int i = 0; i < 2; ++i) halves_[i] = make_library_pass<T>(device, half_, axis, modes.halves[i]);
  }

  bool is_in_place() const override { return false; }
  bool is_transform() const override { return false; }
  double gain() const override { return MirroredModes::gain; }

  void record(Program& program, Direction direction, T* from, T* to) const override {
    const Offset upper = layout_(along(axis_, half_.cells[axis_]));
    if (direction == Direction::forward) fold(program, from);
    halves_[0]->record(program, direction, from, to);
    halves_[1]->record(program, direction, element_of(from, upper), element_of(to, upper));
    if (direction == Direction::backward) fold(program, to);
  }

 private:
  void fold(Program& program, T* field) const {
    axis_ == 0 ? for_each(program, "fold x", half_.cells, FoldAlong<T, 0>{layout_, field})
               : for_each(program, "fold y", half_.cells, FoldAlong<T, 1>{layout_, field});
  }

  Layout layout_;
  Layout half_;
  int axis_;
  std::array<std::unique_ptr<Pass<T>>, 2> halves_;
};

/// Also gives the eigenvalues, in the pass's order.
template <class T>
std::unique_ptr<Pass<T>> make_dense_pass(Device& device, const Geometry<T>& geometry, int axis, const AxisOperator& op,
                                         bool tuned, std::vector<double>& eigenvalues) {
  const Layout& layout = geometry.layout;
  const bool sizes_only = !device.traits().real;
  const bool on_gpu = tuned && device.traits().gpu;
  // The fused step of a small 2D grid needs its source again, and there a launch costs more than half the work.
  const bool is_flat = on_gpu && layout.cells[2] == 1;
  const bool is_small = is_flat && op.size() <= longest_narrow_strip;
  if (const auto mirrored = tuned && !is_small ? find_mirrored_modes(op, sizes_only) : std::nullopt) {
    eigenvalues = mirrored->halves[0].eigenvalues;
    std::ranges::copy(mirrored->halves[1].eigenvalues, std::back_inserter(eigenvalues));
#if MILLRACE_CUDA
    if (auto panels = on_gpu ? make_dense_panel_pass<T>(device, geometry, axis, mirrored->halves) : nullptr)
      return panels;
#endif
    if (!is_flat || op.size() > longest_strip)
      return std::make_unique<MirroredPass<T>>(device, layout, axis, *mirrored);
  }
  const Modes modes = find_modes(op, sizes_only);
  eigenvalues = modes.eigenvalues;
#if MILLRACE_CUDA
  if (on_gpu) {
    if (op.size() <= ShortPass<T>::longest) return std::make_unique<ShortPass<T>>(device, layout, axis, modes);
    if (auto rows = make_dense_rows_pass<T>(device, layout, modes)) {
      if (sizes_only) device.allocate<double>(std::size_t{2} * modes.pitch * modes.pitch);
      return rows;
    }
    if (auto panels = make_dense_panel_pass<T>(device, geometry, axis, {&modes, 1})) return panels;
  }
#endif
  return make_library_pass<T>(device, layout, axis, modes);
}

}  // namespace

template <class T>
Passes<T>::Passes(Device& device, Geometry<T> geometry, const std::vector<AxisOperator>& operators, bool tuned)
    : start(geometry.layout(geometry.layout.own().first)) {
  Layout& layout = geometry.layout;
  if (layout.is_divided()) {
    const T*& widths = geometry.axes[layout.divided_axis].inverse_width;  // which complete a partial divergence
    widths = element_of(widths, layout.first_layer);
  }
  layout = {layout.own().extent, -1, 0, layout.layers, layout.row, layout.plane, layout.origin + start, layout.size};
  for (int axis = 0; axis + 1 < static_cast<int>(operators.size()); axis += list.back()->axes()) {
    auto pass = tuned ? make_transform_pass(device, geometry, axis, operators) : nullptr;
    for (int d = axis; pass && d < axis + pass->axes(); ++d) {
      const std::vector<double> of_mode = uniform_eigenvalues(operators[d]);
      eigenvalues[d].resize(of_mode.size());
      for (int slot = 0; slot < std::ssize(of_mode); ++slot)
        eigenvalues[d][slot] = of_mode[pass->mode_in_slot(d, slot)];
    }
    if (!pass) pass = make_dense_pass<T>(device, geometry, axis, operators[axis], tuned, eigenvalues[axis]);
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

template <class T>
void Passes<T>::record_completing(Program& program, PartialDivergence<T> partial, T* field) const {
  partial.values = element_of(partial.values, start);
  for (Components<T>& buffer : partial.buffers) {
    for (T*& component : buffer) component = element_of(component, start);
  }
  list.front()->record_completing(program, partial, element_of(field, start));
}

template struct Passes<float>;
template struct Passes<double>;

}  // namespace millrace
