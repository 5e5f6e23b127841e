#include "kernels/tuned/dense_rows.cuh"
#include "solver/linear/poisson/pass.hpp"
#include "solver/runtime/gpu_launch.hpp"

namespace millrace {
namespace {

template <class T>
class DenseRowsPass final : public Pass<T> {
 public:
  using Job = DenseRowsJob<T>;

  DenseRowsPass(Device& device, const Layout& layout, const Modes& modes)
      : layout_(layout),
        pitch_(modes.pitch),
        forward_(device.upload(modes.forward)),
        backward_(device.upload(modes.backward)) {}

  bool is_in_place() const override { return false; }
  bool is_transform() const override { return false; }

  void record(Program& program, Direction direction, T* from, T* to) const override {
    const LaunchShape shape{.grid = {divide_up(layout_.cells[0], Job::tile), divide_up(layout_.cells[1], Job::tile), 1},
                            .block = {Job::warps * warp_size, 1, 1}};
    launch(program, pass_name("dense", "x", direction), dense_rows_kernel<T>, shape,
           Job{layout_, from, to, direction == Direction::forward ? forward_ : backward_, pitch_});
  }

 private:
  Layout layout_;
  int pitch_;
  const double* forward_;
  const double* backward_;
};

}  // namespace

template <class T>
std::unique_ptr<Pass<T>> make_dense_rows_pass(Device& device, const Layout& layout, const Modes& modes) {
  constexpr int most_cells = 1 << 18;
  const Int3 cells = layout.cells;
  const bool small = cells[2] == 1 && cells[0] <= DenseRowsJob<T>::longest_row && cells[0] * cells[1] <= most_cells;
  if (!small || device.traits().architecture < 80) return nullptr;
  return std::make_unique<DenseRowsPass<T>>(device, layout, modes);
}

template std::unique_ptr<Pass<float>> make_dense_rows_pass(Device&, const Layout&, const Modes&);
template std::unique_ptr<Pass<double>> make_dense_rows_pass(Device&, const Layout&, const Modes&);

}  // namespace millrace
