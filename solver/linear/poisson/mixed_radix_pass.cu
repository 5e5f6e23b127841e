#include "kernels/tuned/mixed_radix_panel.cuh"
#include "kernels/tuned/mixed_radix_plane.cuh"
#include "solver/linear/poisson/panel_pass.cuh"
#include "solver/linear/poisson/transform_tables.cuh"

namespace millrace {
namespace {

int pitch_of(int axis, int pair_bits) { return (1 << pair_bits) + (axis == 0 && pair_bits > 0 ? 1 : 0); }

template <class T>
class MixedRadixPass final : public PanelPass<T> {
 public:
  MixedRadixPass(Device& device, const Geometry<T>& geometry, int axis, int pair_bits)
      : PanelPass<T>(device, geometry, axis, pair_bits),
        tables_(upload_mixed_radix_tables<T>(device, geometry.layout.cells[axis], !geometry.axes[axis].periodic)),
        pitch_(pitch_of(axis, pair_bits)) {}

  double gain() const override { return real_transform_gain(tables_.length, tables_.cosine); }
  int mode_in_slot(int /*axis*/, int slot) const override { return plan_.modes[slot]; }

 private:
  void record_job(Program& program, Direction direction, const PanelJob<T>& panel) const override {
    constexpr std::array kernels{mixed_radix_kernel<T, 0, true>, mixed_radix_kernel<T, 0, false>,
                                 mixed_radix_kernel<T, 1, true>, mixed_radix_kernel<T, 1, false>};
    launch(program, pass_name("transform", axis_names.at(this->line_axis()), direction),
           kernels.at(2 * this->line_axis() + (direction == Direction::forward ? 0 : 1)),
           this->shape(tables_.shared_bytes(pitch_)), MixedRadixJob<T>{panel, tables_, pitch_});
  }

  MixedRadixTables<T> tables_;
  MixedRadixPlan plan_{tables_.length};
  int pitch_;
};

template <class T>
class MixedRadixPlanePass final : public PanelPass<T> {
 public:
  MixedRadixPlanePass(Device& device, const Geometry<T>& geometry) : PanelPass<T>(device, geometry, 0, 0) {
    for (int d = 0; d < 2; ++d) {
      job_.tables[d] = upload_mixed_radix_tables<T>(device, geometry.layout.cells[d], !geometry.axes[d].periodic);
      plans_.emplace_back(geometry.layout.cells[d]);
      gain_ *= real_transform_gain(job_.tables[d].length, job_.tables[d].cosine);
    }
  }

  int axes() const override { return 2; }
  double gain() const override { return gain_; }
  int mode_in_slot(int axis, int slot) const override { return plans_[axis].modes[slot]; }

 private:
  void record_job(Program& program, Direction direction, const PanelJob<T>& panel) const override {
    const int planes = panel.geometry.layout.cells[2];
    MixedRadixPlaneJob<T> job{panel, job_.tables};
    job.panel.release_early = planes <= program.device().traits().multiprocessors;
    launch(program, pass_name("transform", "x and y", direction),
           direction == Direction::forward ? mixed_radix_plane_kernel<T, true> : mixed_radix_plane_kernel<T, false>,
           {{planes, 1, 1}, {plane_threads, 1, 1}, job.shared_bytes(0) + job.shared_bytes(1)}, job);
  }

  MixedRadixPlaneJob<T> job_{};
  std::vector<MixedRadixPlan> plans_;
  double gain_ = 1;
};

}  // namespace

template <class T>
std::unique_ptr<Pass<T>> make_mixed_radix_plane_pass(Device& device, const Geometry<T>& geometry) {
  MixedRadixPlaneJob<T> sizes{};
  for (int d = 0; d < 2; ++d) {
    const int n = geometry.layout.cells[d];
    if (n % 2 != 0 || n > plane_threads || !MixedRadixPlan::takes(n)) return nullptr;
    sizes.tables[d] = {n, !geometry.axes[d].periodic};
  }
  if (sizes.shared_bytes(0) + sizes.shared_bytes(1) > device.traits().shared_bytes) return nullptr;
  return std::make_unique<MixedRadixPlanePass<T>>(device, geometry);
}

/// A panel is as wide as leaves room for three on a multiprocessor, and as gives each multiprocessor a few. Along y it
/// spans at least a sector of memory, and rather two.
template <class T>
std::unique_ptr<Pass<T>> make_mixed_radix_pass(Device& device, const Geometry<T>& geometry, int axis) {
  const DeviceTraits& traits = device.traits();
  const Int3 cells = geometry.layout.cells;
  if (!MixedRadixPlan::takes(cells[axis])) return nullptr;
  const MixedRadixTables<T> sizes{cells[axis], !geometry.axes[axis].periodic};
  const auto bytes = [&](int bits) { return sizes.shared_bytes(pitch_of(axis, bits)); };
  const int sector_bits = sizeof(T) == 8 ? 1 : 2;
  const int least_bits = axis == 0 ? 0 : sector_bits;
  int bits = 4;
  while (bits > least_bits &&
         (bytes(bits) > traits.shared_bytes / (axis == 1 && bits == sector_bits + 1 ? 2 : 3) ||
          (count_panels(cells, axis, bits) < 2 * traits.multiprocessors && cells[axis] << bits > 4 * panel_threads)))
    --bits;
  if (bytes(bits) > traits.shared_bytes) return nullptr;
  return std::make_unique<MixedRadixPass<T>>(device, geometry, axis, bits);
}

template std::unique_ptr<Pass<float>> make_mixed_radix_plane_pass(Device&, const Geometry<float>&);
template std::unique_ptr<Pass<double>> make_mixed_radix_plane_pass(Device&, const Geometry<double>&);
template std::unique_ptr<Pass<float>> make_mixed_radix_pass(Device&, const Geometry<float>&, int);
template std::unique_ptr<Pass<double>> make_mixed_radix_pass(Device&, const Geometry<double>&, int);

}  // namespace millrace
