#include "solver/flow/recording.hpp"

#include "solver/bodies/report.hpp"
#include "solver/flow/body_step.hpp"
#include "solver/flow/fused_steps.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {
namespace {

/// Runs every case on every back end.
template <class T, int Dim>
class GeneralStep final : public Step {
 public:
  GeneralStep(const Flow<T, Dim>& flow, bool tuned_solver) : flow_(flow), tuned_solver_(tuned_solver) {}

  std::string name() const override { return tuned_solver_ ? "unfused" : "general"; }
  int words_moved() const override {
    constexpr int momentum = 3 * Dim;
    constexpr int divergence = Dim + 1;
    constexpr int correction = 2 * Dim + 1;
    return momentum + divergence + flow_.solver.words_moved() + correction;
  }

  void record(Program& program, const Tick& tick) const override {
    for (int stage = 0; stage < wray::stages; ++stage) {
      program.set_stage(stage_name(stage));
      flow_.predict(program, stage);
      flow_.scalars.advance(program, stage);
      flow_.boundaries.complete_stage(program, stage);
      flow_.project(program, stage == 0);
    }
    once(program, "advance clock", tick);
  }

 private:
  const Flow<T, Dim>& flow_;
  bool tuned_solver_;
};

/// The one place that chooses how a case without bodies is stepped.
template <class T, int Dim>
std::unique_ptr<Step> choose_step([[maybe_unused]] Device& device, const Flow<T, Dim>& flow, Path path) {
#if MILLRACE_CUDA
  if (path == Path::automatic && device.traits().gpu && !flow.problem.is_forced() && flow.problem.scalars.empty()) {
    if constexpr (Dim == 2) {
      if (auto strips = make_strip_step(device, flow)) return strips;
    }
    if (auto march = make_march_step(device, flow)) return march;
  }
#endif
  return std::make_unique<GeneralStep<T, Dim>>(flow, path != Path::general);
}

const char* const goes_on = "not finished, steady, diverged or paused";
const char* const row_is_due = "a history row is due";

void record_pass(Program& pass, const Step& step, std::int64_t history_every, const Tick& last) {
  for (int i = 1; i < step.steps_per_pass(history_every); ++i)
    step.record(pass, Tick{last.clock, nullptr, nullptr, true});
  step.record(pass, last);
}

/// The steps wait for each history row.
template <class State>
void record_loop(Recording& run, const State& state, const Step& step, std::int64_t history_every) {
  auto* stepping = run.loop.device().allocate<Condition>(1);
  auto* row_due = run.loop.device().allocate<Condition>(1);
  once(run.loop, "begin", BeginLeg{run.clock, stepping});
  step.enter(run.loop);
  run.loop.repeat_while(goes_on, stepping, [&](Program& pass) {
    record_pass(pass, step, history_every, {run.clock, stepping, row_due, true});
    pass.run_if(row_is_due, row_due, [&](Program& history) {
      history.set_stage("history");
      step.settle(history);
      state.measure(history, run.rows, run.clock);
    });
  });
  step.settle(run.loop);
}

/// A row is measured beside the next pass's steps. On a small grid it would cost a tenth of them.
template <class T, int Dim>
void record_forked_loop(Recording& run, const Flow<T, Dim>& flow, const Step& step, std::int64_t history_every) {
  Device& device = run.loop.device();
  auto* stepping = device.allocate<Condition>(1);
  auto* row_due = device.allocate<Condition>(1);
  auto* last_row_due = device.allocate<Condition>(1);
  auto* row_clock = device.allocate<Clock>(1);
  const auto measure = [&](Program& history) {
    history.set_stage("history");
    flow.boundaries.fill_velocity_ghosts(history);
    flow.measure(history, run.rows, row_clock);
  };
  once(run.loop, "begin", BeginLeg{run.clock, stepping});
  step.enter(run.loop);
  run.loop.repeat_while(goes_on, stepping, [&](Program& pass) {
    once(pass, "hand a due row over", HandOverRow{run.clock, row_clock, row_due});
    pass.fork([&](Program& side) { side.run_if(row_is_due, row_due, measure); });
    record_pass(pass, step, history_every, {run.clock, stepping, nullptr, true});
    pass.join();
    step.settle(pass);
  });
  flow.boundaries.fill_velocity_ghosts(run.loop);
  once(run.loop, "hand a due row over", HandOverRow{run.clock, row_clock, last_row_due});
  run.loop.run_if(row_is_due, last_row_due, [&](Program& history) { flow.measure(history, run.rows, row_clock); });
}

/// `state` starts, resumes and measures the flow: it is the Flow, or a step that has more state.
template <class State>
void record_outside_loop(Recording& run, const State& state, const Step& step) {
  run.step_name = step.name();
  run.words_per_step = wray::stages * step.words_moved();
  state.initialise(run.start, run.acceleration);
  state.resume(run.resume);
  state.measure(run.row, run.rows, run.clock);
}

template <class T, int Dim>
Recording record_all(Device& device, const Case& setup, Int3 order, const Solid* solid) {
  Recording run(device);
  const Flow<T, Dim> flow(run.setup, {setup.problem, solid, order}, setup.path != Path::general,
                          Recording::row_capacity);
  for (T* values : flow.scalars.values()) run.scalars.push_back(reinterpret_cast<std::byte*>(values));
  run.flux_rows = flow.scalars.flux_rows();
  run.flux_count = flow.scalars.flux_count();
  run.layout = flow.fields.geometry.layout;
  for (int c = 0; c < Dim; ++c) run.velocity[c] = reinterpret_cast<std::byte*>(flow.fields.velocity[c]);
  run.clock = flow.fields.clock;
  run.rows = device.allocate<HistoryRow>(Recording::row_capacity);
  run.acceleration = device.allocate<Peak>(1);

  if (solid == nullptr) {
    const std::unique_ptr<Step> step = choose_step(device, flow, setup.path);
    record_outside_loop(run, flow, *step);
    if (step->spares_velocity()) {
      record_forked_loop(run, flow, *step, setup.output.history_every);
    } else {
      record_loop(run, flow, *step, setup.output.history_every);
    }
    flow.find_pressure(run.pressure);
    run.pressure_field = reinterpret_cast<std::byte*>(flow.solver.pressure());
    return run;
  }
  IterationSettings iteration = setup.iteration;
  iteration.preconditioner = choose_preconditioner(*solid, iteration.preconditioner);
  const BodyStep<T, Dim> step(device, flow, *solid, order, iteration, Recording::row_capacity);
  record_outside_loop(run, step, step);
  record_loop(run, step, step, setup.output.history_every);
  run.pressure_field = reinterpret_cast<std::byte*>(flow.fields.held_pressure);
  run.body_record = step.current_record();
  run.body_records = step.measures().records;
  run.body_record_width = step.measures().width;
  return run;
}

}  // namespace

Recording record_run(Device& device, const Case& setup, Int3 order, const Solid* solid) {
  const bool flat = setup.problem.grid.dimensions() == 2;
  if (setup.precision == Precision::single_precision) {
    return (flat ? record_all<float, 2> : record_all<float, 3>)(device, setup, order, solid);
  }
  return (flat ? record_all<double, 2> : record_all<double, 3>)(device, setup, order, solid);
}

}  // namespace millrace
