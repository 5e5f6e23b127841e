// Chooses and records the kernels of kernels/tuned/plane_transform.cuh. Each precision is compiled on its own.
#pragma once

#include "kernels/tuned/plane_transform.cuh"
#include "solver/linear/poisson/pass.hpp"
#include "solver/linear/poisson/transform_tables.cuh"
#include "solver/runtime/gpu_launch.hpp"

namespace millrace {

template <class T>
struct PlaneKernels {
  void (*forward)(PlaneJob<T>) = nullptr;
  void (*backward)(PlaneJob<T>) = nullptr;
  int lines = 0;  ///< pairs of rows or columns to a block
  int threads_per_line = 0;
  int bytes_per_line = 0;
};

/// Shapes measured on an H100. Along y, a block's lines span a cache line where shared memory allows.
template <class T, int N, PlaneAxes Axes>
PlaneKernels<T> plane_kernels() {
  constexpr int points = N <= 64 ? 8 : 16;
  constexpr int double_lines = N <= 128 ? 16 : smaller(8, 4096 / N);
  constexpr int lines = sizeof(T) == 8 || N <= 128 ? double_lines : 2 * double_lines;
  constexpr int slots = Axes == PlaneAxes::y ? N : RowExchange<T, N, points>::slots;
  return {plane_transform_kernel<T, N, points, lines, Axes, true>,
          plane_transform_kernel<T, N, points, lines, Axes, false>, lines, N / points,
          slots * static_cast<int>(sizeof(Complex<T>))};
}

template <class T, PlaneAxes Axes, int... Sizes>
PlaneKernels<T> plane_kernels_among(int n) {
  PlaneKernels<T> kernels;
  ((kernels = n == Sizes ? plane_kernels<T, Sizes, Axes>() : kernels), ...);
  return kernels;
}

template <class T>
class GpuTransformPass final : public Pass<T> {
 public:
  GpuTransformPass(Device& device, const Geometry<T>& geometry, PlaneAxes axes, PlaneKernels<T> kernels)
      : job_{geometry}, axes_(axes), kernels_(kernels) {
    const Int3 cells = geometry.layout.cells;
    for (int d = axes == PlaneAxes::y ? 1 : 0; d < (axes == PlaneAxes::x ? 1 : 2); ++d) {
      job_.tables[d] = upload_transform_tables<T>(device, cells[d], !geometry.axes[d].periodic);
      gain_ *= real_transform_gain(cells[d], job_.tables[d].cosine);
    }
    int lines = kernels.lines;
    const int row_pairs = divide_up(cells[1], 2) * cells[2];
    const int multiprocessors = device.traits().multiprocessors;
    // Rows can go to smaller blocks, to spread a small grid over the card.
    while (axes == PlaneAxes::x && row_pairs / lines < 4 * multiprocessors && lines > 1 &&
           lines * kernels.threads_per_line > warp_size) {
      lines /= 2;
    }
    const int column_blocks = divide_up(divide_up(cells[0], 2), lines);
    shape_ = {.grid = {axes == PlaneAxes::x ? divide_up(row_pairs, lines) : column_blocks * cells[2], 1, 1},
              .block = {lines * kernels.threads_per_line, 1, 1},
              .shared_bytes = lines * kernels.bytes_per_line,
              .cluster = axes == PlaneAxes::both ? column_blocks : 1};
    job_.downwards = axes != PlaneAxes::y;
    job_.release_early = shape_.grid[0] <= (cells[2] == 1 ? 4 : 2) * multiprocessors;
  }

  bool is_in_place() const override { return true; }
  double gain() const override { return gain_; }
  int axes() const override { return axes_ == PlaneAxes::both ? 2 : 1; }

  void record(Program& program, Direction direction, T* field, T* /*to*/) const override {
    record_job(program, direction, {}, field);
  }

  bool completes_divergence() const override { return true; }
  void record_completing(Program& program, const PartialDivergence<T>& partial, T* to) const override {
    record_job(program, Direction::forward, partial, to);
  }

 private:
  void record_job(Program& program, Direction direction, const PartialDivergence<T>& partial, T* field) const {
    constexpr auto names = std::to_array({"x", "y", "x and y"});
    PlaneJob<T> job = job_;
    job.partial = partial;
    job.field = field;
    launch(program, pass_name("transform", names.at(static_cast<std::size_t>(axes_)), direction),
           direction == Direction::forward ? kernels_.forward : kernels_.backward, shape_, job);
  }

  PlaneJob<T> job_;
  PlaneAxes axes_;
  PlaneKernels<T> kernels_;
  LaunchShape shape_;
  double gain_ = 1;
};

template <class T>
std::unique_ptr<Pass<T>> make_gpu_transform_pass(Device& device, const Geometry<T>& geometry, int axis,
                                                 const std::vector<AxisOperator>& operators) {
  constexpr int multiprocessors_for_large_clusters = 100;
  const DeviceTraits& traits = device.traits();
  const auto pass = [&](PlaneAxes axes, const PlaneKernels<T>& kernels) -> std::unique_ptr<Pass<T>> {
    if (kernels.forward == nullptr || kernels.lines * kernels.bytes_per_line > traits.shared_bytes) return nullptr;
    return std::make_unique<GpuTransformPass<T>>(device, geometry, axes, kernels);
  };
  const int n = operators[axis].size();
  if (axis == 1) return pass(PlaneAxes::y, plane_kernels_among<T, PlaneAxes::y, 32, 64, 128, 256, 512, 1024, 2048>(n));

  const bool square_planes = operators.size() == 3 && operators[1].has_fast_transform() && operators[1].size() == n;
  const bool has_large_clusters = traits.architecture >= 90 && traits.capability / 10 == 9 &&
                                  traits.multiprocessors >= multiprocessors_for_large_clusters;
  if (square_planes && has_large_clusters) {
    if (auto both = pass(PlaneAxes::both, plane_kernels_among<T, PlaneAxes::both, 64, 256>(n))) return both;
  }
  return pass(PlaneAxes::x, plane_kernels_among<T, PlaneAxes::x, 32, 64, 128, 256, 512, 1024, 2048>(n));
}

}  // namespace millrace
