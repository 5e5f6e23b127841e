#include <algorithm>

#include "kernels/tuned/strips.cuh"
#include "solver/linear/poisson/transform_tables.cuh"
#include "solver/runtime/record.hpp"
#include "solver/step/fused/fused_steps.hpp"
#include "solver/step/tables.hpp"

namespace millrace {
namespace {

/// Each stage has a buffer of its own, and no solve overwrites its right-hand side. So an idle step, whose strips
/// store nothing, only finds the same pressure again.
template <class T>
class StripStep final : public Step {
 public:
  StripStep(Device& device, const Context<T, 2>& context)
      : context_(context),
        layout_(context.fields.geometry.layout),
        transforms_(context.projection.direct().first_pass().is_in_place()),
        inputs_{context.fields.predicted, allocate_vector<T>(device, layout_, 2),
                allocate_vector<T>(device, layout_, 2)},
        modes_(transforms_ ? nullptr : device.allocate<T>(layout_.size, layout_.origin)),
        job_{context.fields.geometry, context.boundaries.shell(), context.boundaries.prescribed(),
             context.fields.base} {
    job_.pressure = context.projection.direct().pressure();
    job_.divergence = device.allocate<T>(layout_.size, layout_.origin);
    job_.clock = context.fields.clock;
    job_.viscosity = context.fields.viscosity;
    job_.inverse_length = T(1 / context.problem.grid.axes[0].length());
    const int columns = layout_.cells[0];
    if (transforms_) {
      job_.tables = upload_transform_tables<T>(device, columns, !context.problem.is_periodic(0));
      kernel_ = kernel_among<32, 64, 128, 256>(columns);
    }
    shape_ = {.grid = {divide_up(layout_.cells[1], 2), 1, 1},
              .block = {divide_up(columns, warp_size) * warp_size, 1, 1}};
  }

  std::string name() const override { return "strips"; }
  bool is_fused() const override { return true; }
  int words_moved() const override {
    return 8 + context_.projection.direct().lines().words_moved() + (transforms_ ? 0 : 4);
  }

  int steps_per_pass(std::int64_t history_every) const override {
    constexpr double typical_microseconds = 15;
    return cheapest_unrolling(history_every, typical_microseconds);
  }

  void enter(Program& program) const override {
    for_each(program, "enter", layout_.cells + along(1),
             Unproject<T, 2>{layout_, context_.fields.velocity, inputs_[0], context_.projection.direct().pressure()});
  }

  void record(Program& program, const EndOfStep& end_of_step) const override {
    const DirectSolver<T, 2>& solver = context_.projection.direct();
    for (int stage = 0; stage < wray::stages; ++stage) {
      const EndOfStep stage_end = stage == wray::stages - 1 ? end_of_step : EndOfStep{};
      program.set_stage(stage_name(Moment::of_stage(stage)));
      record_strips(
          program,
          transforms_ ? "transform back, correct, momentum, divergence, transform" : "correct, momentum, divergence",
          stage, inputs_[(stage + 1) % wray::stages]);
      if (transforms_) {
        solver.lines().record(program, job_.divergence, solver.pressure(), stage_end);
      } else {
        solver.first_pass().record(program, Direction::forward, job_.divergence, modes_);
        solver.lines().record(program, modes_, modes_, stage_end);
        solver.first_pass().record(program, Direction::backward, modes_, solver.pressure());
      }
    }
  }

  void settle(Program& program) const override {
    record_strips(program, "correct", StripJob<T>::settle, context_.fields.velocity);
  }

  bool spares_velocity() const override { return true; }

 private:
  using Kernel = void (*)(StripJob<T>);

  template <int... Sizes>
  static Kernel kernel_among(int columns) {
    Kernel kernel = nullptr;
    ((kernel = columns == Sizes ? strip_kernel<T, Sizes> : kernel), ...);
    return kernel;
  }

  void record_strips(Program& program, const char* name, int stage, const Components<T>& out) const {
    StripJob<T> job = job_;
    job.in = inputs_[stage % wray::stages];
    job.out = out;
    job.stage = stage;
    launch(program, name, kernel_, shape_, job);
  }

  const Context<T, 2>& context_;
  const Layout& layout_;
  bool transforms_;
  std::array<Components<T>, wray::stages> inputs_;
  T* modes_;
  StripJob<T> job_;
  Kernel kernel_ = strip_kernel<T, 0>;
  LaunchShape shape_;
};

bool has_strip_faces(const Problem& problem) {
  const auto kinds = problem.face_kinds();
  const auto count = [&](FaceKind kind) { return std::count(kinds.begin(), kinds.end(), kind); };
  return !is_open(kinds[face_of(0, false)]) && !is_open(kinds[face_of(0, true)]) && count(FaceKind::pressure) == 0 &&
         count(FaceKind::outflow) <= 1 && count(FaceKind::inflow) <= count(FaceKind::outflow) &&
         std::none_of(problem.faces.begin(), problem.faces.end(), std::mem_fn(&Face::depends_on_time));
}

}  // namespace

template <class T>
std::unique_ptr<Step> make_strip_step(const Context<T, 2>& context) {
  constexpr int most_rows = 2048;
  const Problem& problem = context.problem;
  const Int3 cells = problem.grid.cells();
  const bool pairs_shift =
      context.projection.direct().first_pass().is_in_place() && problem.is_periodic(1) && cells[1] % 2 != 0;
  const bool fits = cells[0] <= longest_strip && cells[1] >= 4 && cells[1] <= most_rows &&
                    context.projection.direct().lines().scans();
  if (!fits || pairs_shift || !has_strip_faces(problem)) return nullptr;
  return std::make_unique<StripStep<T>>(context.device, context);
}

template std::unique_ptr<Step> make_strip_step(const Context<float, 2>&);
template std::unique_ptr<Step> make_strip_step(const Context<double, 2>&);

}  // namespace millrace
