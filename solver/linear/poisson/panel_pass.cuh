// What the passes over panels of lines share: see kernels/tuned/panel.cuh.
#pragma once

#include "kernels/tuned/panel.cuh"
#include "solver/linear/poisson/pass.hpp"
#include "solver/runtime/gpu_launch.hpp"

namespace millrace {

inline int count_panels(Int3 cells, int axis, int pair_bits) {
  if (axis == 0) return divide_up(divide_up(cells[1], 2) * cells[2], 1 << pair_bits);
  return divide_up(divide_up(cells[0], 2), 1 << pair_bits) * cells[2];
}

template <class T>
class PanelPass : public Pass<T> {
 public:
  PanelPass(const Device& device, const Geometry<T>& geometry, int axis, int pair_bits)
      : axis_(axis), panels_(count_panels(geometry.layout.cells, axis, pair_bits)), job_{geometry} {
    job_.pair_bits = pair_bits;
    job_.downwards = axis == 0;
    job_.release_early = panels_ <= 2 * device.traits().multiprocessors;
  }

  bool is_in_place() const override { return true; }
  bool completes_divergence() const override { return axis_ == 0; }

  /// Along x, the two arrays may also differ.
  void record(Program& program, Direction direction, T* from, T* to) const override {
    record_job(program, direction, job(from, to, {}));
  }

  void record_completing(Program& program, const PartialDivergence<T>& partial, T* to) const override {
    record_job(program, Direction::forward, job(to, to, partial));
  }

 protected:
  virtual void record_job(Program& program, Direction direction, const PanelJob<T>& panel) const = 0;

  int line_axis() const { return axis_; }
  LaunchShape shape(int shared_bytes) const { return {{panels_, 1, 1}, {panel_threads, 1, 1}, shared_bytes}; }

 private:
  PanelJob<T> job(const T* source, T* field, const PartialDivergence<T>& partial) const {
    PanelJob<T> result = job_;
    result.source = source;
    result.field = field;
    result.partial = partial;
    return result;
  }

  int axis_;
  int panels_;
  PanelJob<T> job_;
};

}  // namespace millrace
