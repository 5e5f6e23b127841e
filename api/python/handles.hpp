// The objects behind Python's Simulation and Batch.
#pragma once

#include <nanobind/ndarray.h>

#include "api/python/caller.hpp"
#include "postprocess/plot/canvas.hpp"
#include "postprocess/plot/last_picture.hpp"
#include "postprocess/vtk_files.hpp"
#include "solver/run/batch.hpp"
#include "solver/run/live_fields.hpp"

namespace millrace::python {

using HostArray = nb::ndarray<nb::numpy, double>;
using GivenArray = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
using SharedArray = nb::ndarray<nb::array_api>;

/// A capsule that keeps the object alive.
template <class Object>
nb::capsule holding(Object object) {
  return {new Object(std::move(object)), [](void* held) noexcept { delete static_cast<Object*>(held); }};
}

inline HostArray to_array(std::vector<double> values, const std::vector<std::size_t>& shape) {
  double* const first = values.data();
  return {first, shape.size(), shape.data(), holding(std::move(values))};
}

/// A run of its own, or a member of a batch.
class RunHandle : public std::enable_shared_from_this<RunHandle> {
 public:
  RunHandle(std::shared_ptr<Caller> shared_caller, std::shared_ptr<LiveRun> shared_run)
      : caller(std::move(shared_caller)), run(std::move(shared_run)), fields(*run) {}

  static std::shared_ptr<RunHandle> open(const Case& setup, const std::string& device, int threads, bool writes_files,
                                         bool overwrite) {
    const auto own_caller = std::make_shared<Caller>();
    RunOptions options = own_caller->options(device, threads);
    options.writes_files = writes_files;
    options.overwrite = overwrite;
    if (has_vtk()) options.write_vtk = write_vtk_frame;
    if (can_draw())
      options.draw = [setup](const fs::path& state, const BodyGeometry* solid) {
        draw_last_state(state, setup, solid);
      };
    std::shared_ptr<LiveRun> own_run;
    own_caller->call([&] {
      own_run = std::make_shared<LiveRun>(setup, options);
      own_run->start();
    });
    return std::make_shared<RunHandle>(own_caller, own_run);
  }

  template <class Work>
  void call(const Work& work, nb::handle progress = nb::none()) {
    if (is_lent) throw InputError("leave `with sim.state()` first: the simulation's arrays are in use there");
    const auto on_own_device = [&] {
      run->simulation().device().make_current();
      work();
    };
    caller->call(on_own_device, progress);
  }

  /// The same for work that returns something.
  template <class Work>
  auto get(const Work& work) {
    decltype(work()) result;
    call([&] { result = work(); });
    return result;
  }

  SharedArray share(const FieldView& view) {
    const DeviceTraits& device = run->simulation().device().traits();
    const bool single = run->setup().precision == Precision::single_precision;
    return {view.first,
            view.shape.size(),
            view.shape.data(),
            holding(std::pair(shared_from_this(), view.owner)),
            view.strides.empty() ? nullptr : view.strides.data(),
            single ? nb::dtype<float>() : nb::dtype<double>(),
            device.gpu ? nb::device::cuda::value : nb::device::cpu::value,
            device.index};
  }

  std::shared_ptr<Caller> caller;
  std::shared_ptr<LiveRun> run;
  LiveFields fields;
  bool is_lent = false;
};

class BatchHandle {
 public:
  BatchHandle(const Case& setup, int size, const std::string& device, int threads) {
    const RunOptions options = caller->options(device, threads);
    caller->call([&] { batch = std::make_shared<Batch>(setup, options, size, [own = caller.get()] { own->poll(); }); });
    for (int i = 0; i < size; ++i)
      members.push_back(std::make_shared<RunHandle>(caller, std::shared_ptr<LiveRun>(batch, &batch->member(i))));
  }

  template <class Work>
  void call(const Work& work) {
    if (std::ranges::any_of(members, [](const auto& member) { return member->is_lent; }))
      throw InputError("leave `with member.state()` first: that member's arrays are in use there");
    caller->call([&] {
      batch->member(0).simulation().device().make_current();
      work();
    });
  }

  std::shared_ptr<Caller> caller = std::make_shared<Caller>();
  std::shared_ptr<Batch> batch;
  std::vector<std::shared_ptr<RunHandle>> members;
};

}  // namespace millrace::python
