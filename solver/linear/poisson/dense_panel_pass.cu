#include "kernels/tuned/dense_panel.cuh"
#include "solver/linear/poisson/mirrored_modes.hpp"
#include "solver/linear/poisson/panel_pass.cuh"

namespace millrace {
namespace {

/// The weight of one term in one row of a half's result, as the kernel counts them.
double weight_of(std::span<const Modes> modes, Direction direction, int n, int half, int row, int term) {
  const int half_length = divide_up(n, 2);
  const bool is_mirrored = modes.size() == 2;
  if (!is_mirrored && half == 1) row += half_length;
  if (row >= (is_mirrored || half == 0 ? half_length : n) || term >= (is_mirrored ? half_length : n)) return 0;
  // The kernel counts the upper half's cells from the end of the axis.
  int& cell = direction == Direction::forward ? term : row;
  if (is_mirrored && half == 1) cell = half_length - 1 - cell;
  const Modes& own = modes[is_mirrored ? half : 0];
  return (direction == Direction::forward ? own.forward
                                          : own.backward)[row + static_cast<std::size_t>(term) * own.pitch];
}

template <class T>
class DensePanelPass final : public PanelPass<T> {
 public:
  using Job = DensePanelJob<T>;

  DensePanelPass(Device& device, const Geometry<T>& geometry, int axis, int pair_bits, std::span<const Modes> modes)
      : PanelPass<T>(device, geometry, axis, pair_bits), is_mirrored_(modes.size() == 2) {
    const int n = geometry.layout.cells[axis];
    job_ = {{},
            nullptr,
            n,
            divide_up(divide_up(n, 2), Job::tile_rows),
            divide_up(is_mirrored_ ? n / 2 : n, Job::tile_terms)};
    const std::size_t size = std::size_t{4} * warp_size * job_.row_tiles * job_.term_tiles;
    for (const Direction direction : {Direction::forward, Direction::backward}) {
      (direction == Direction::forward ? forward_ : backward_) = device.upload_made<Complex<T>>(size, 0, [&] {
        std::vector<Complex<T>> fragments;
        for_each_index({4 * warp_size, job_.term_tiles, job_.row_tiles}, [&](Int3 at) {
          const int lane = at[0] % warp_size;
          const int which_half = at[0] / (2 * warp_size);
          const int row = at[2] * Job::tile_rows + lane / 4;
          const int term = at[1] * Job::tile_terms + lane % 4 + at[0] / warp_size % 2 * 4;
          fragments.push_back({T(weight_of(modes, direction, n, which_half, row, term)),
                               T(weight_of(modes, direction, n, which_half, row + 8, term))});
        });
        return fragments;
      });
    }
  }

  bool is_transform() const override { return false; }
  double gain() const override { return is_mirrored_ ? MirroredModes::gain : 1; }

 private:
  template <int Axis>
  auto kernel(Direction direction) const {
    if (!is_mirrored_) return dense_panel_kernel<T, Axis, Fold::none>;
    return direction == Direction::forward ? dense_panel_kernel<T, Axis, Fold::before>
                                           : dense_panel_kernel<T, Axis, Fold::after>;
  }

  void record_job(Program& program, Direction direction, const PanelJob<T>& panel) const override {
    Job job = job_;
    job.panel = panel;
    job.matrix = direction == Direction::forward ? forward_ : backward_;
    launch(program, pass_name("dense", axis_names.at(this->line_axis()), direction),
           this->line_axis() == 0 ? kernel<0>(direction) : kernel<1>(direction),
           this->shape(Job::shared_bytes(job.length, 1 << panel.pair_bits)), job);
  }

  bool is_mirrored_;
  Job job_;
  const Complex<T>* forward_;
  const Complex<T>* backward_;
};

}  // namespace

/// Each panel reads the whole matrix, so it is as wide as leaves room for two on a multiprocessor, while there are
/// enough of them. Where that is too narrow, the matrix would cost more than the field, and the library does better.
template <class T>
std::unique_ptr<Pass<T>> make_dense_panel_pass(Device& device, const Geometry<T>& geometry, int axis,
                                               std::span<const Modes> modes) {
  constexpr int widest = 5;
  constexpr int narrowest = 3;
  const DeviceTraits& traits = device.traits();
  const Int3 cells = geometry.layout.cells;
  const auto fits = [&](int bits) {
    return DensePanelJob<T>::shared_bytes(cells[axis], 1 << bits) <= traits.shared_bytes / 2 - 1024;
  };
  if (traits.architecture < 80 || !fits(modes.size() == 2 ? widest - 1 : widest)) return nullptr;
  int bits = fits(widest) ? widest : widest - 1;
  while (bits > narrowest &&
         (count_panels(cells, axis, bits) < 2 * traits.multiprocessors || (axis == 1 && cells[0] <= 1 << bits)))
    --bits;
  return std::make_unique<DensePanelPass<T>>(device, geometry, axis, bits, modes);
}

template std::unique_ptr<Pass<float>> make_dense_panel_pass(Device&, const Geometry<float>&, int,
                                                            std::span<const Modes>);
template std::unique_ptr<Pass<double>> make_dense_panel_pass(Device&, const Geometry<double>&, int,
                                                             std::span<const Modes>);

}  // namespace millrace
