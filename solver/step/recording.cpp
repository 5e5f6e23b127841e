#include "solver/step/recording.hpp"

#include "solver/diagnostics/diagnostics.hpp"
#include "solver/geometry/report.hpp"
#include "solver/runtime/record.hpp"
#include "solver/step/body_step.hpp"
#include "solver/step/fused/fused_steps.hpp"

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
    return momentum + divergence + flow_.solver.words_moved() + correction + flow_.added_words();
  }

  void record(Program& program, const EndOfStep& end_of_step) const override {
    for (int stage = 0; stage < wray::stages; ++stage) {
      program.set_stage(stage_name(stage));
      flow_.predict(program, stage);
      flow_.scalars.advance(program, stage);
      flow_.boundaries.complete_stage(program, stage);
      if (flow_.viscosity) flow_.viscosity->solve(program, stage);
      flow_.project(program, stage);
    }
    once(program, "advance clock", end_of_step);
  }

 private:
  const Flow<T, Dim>& flow_;
  bool tuned_solver_;
};

/// The one place that chooses how a case without bodies is stepped.
template <class T, int Dim>
std::unique_ptr<Step> choose_step([[maybe_unused]] Device& device, const Flow<T, Dim>& flow, Path path) {
#if MILLRACE_CUDA
  const Problem& problem = flow.problem;
  const bool is_plain = !problem.is_forced() && !problem.holds_bulk_velocity() && problem.scalars.empty() &&
                        problem.patches.empty() && !problem.turbulence.is_modelled() && !flow.viscosity;
  if (path == Path::automatic && device.traits().gpu && device.rank_count() == 1 && is_plain) {
    if constexpr (Dim == 2) {
      if (auto strips = make_strip_step(device, flow)) return strips;
    }
    if (auto march = make_tile_step(device, flow)) return march;
  }
#endif
  return std::make_unique<GeneralStep<T, Dim>>(flow, path != Path::general);
}

const char* const goes_on = "not finished, steady, diverged or paused";
const char* const row_is_due = "a history row is due";

/// `State` starts, resumes and measures the flow: it is the Flow, or a step that has more state.
template <class T, int Dim, class State>
class Recorder {
 public:
  Recorder(Recording& run, const Plan& plan, const OutputSettings& output, const Flow<T, Dim>& flow, const State& state,
           const Step& step)
      : run_(run),
        output_(output),
        flow_(flow),
        state_(state),
        step_(step),
        device_(run.loop.device()),
        pressure_(is_flow ? flow.solver.pressure() : flow.fields.held_pressure),
        diagnostics_(device_, plan, output, flow, pressure_, Recording::row_capacity) {}

  void record() const {
    run_.step_name = step_.name();
    run_.words_per_step = wray::stages * step_.words_moved();
    run_.pressure_field = reinterpret_cast<std::byte*>(pressure_);
    run_.probe_columns = diagnostics_.probe_columns;
    run_.stress_columns = diagnostics_.stress_columns;
    run_.mean_pressure = diagnostics_.mean_pressure;
    run_.averages = diagnostics_.averages;
    run_.average_count = diagnostics_.average_count;

    state_.initialise(run_.start, run_.acceleration);
    diagnostics_.average(run_.start, [&](Program& sample, const auto& accumulate) {
      find_pressure(sample);
      accumulate();
    });
    state_.resume(run_.resume);
    measure(run_.row, run_.clock);
    find_pressure(run_.pressure);
    diagnostics_.find_mean_pressure(run_.pressure);
    step_.spares_velocity() && output_.probes.empty() && !output_.averages ? record_forked_loop() : record_loop();
  }

 private:
  static constexpr bool is_flow = std::is_same_v<State, Flow<T, Dim>>;

  /// Overwrites a fused step's own state.
  void find_pressure(Program& program) const {
    if (is_flow) flow_.find_pressure(program);
  }

  void settle(Program& program) const {
    step_.settle(program);
    if (step_.spares_velocity()) flow_.boundaries.fill_velocity_ghosts(program);
  }

  void measure(Program& program, Clock* clock) const {
    if (!output_.probes.empty()) {
      find_pressure(program);
      diagnostics_.measure_probes(program);
    }
    diagnostics_.measure_stresses(program, clock);
    state_.measure(program, run_.rows, clock);
  }

  void record_pass(Program& pass, const EndOfStep& last) const {
    for (int i = 1; !output_.averages && i < step_.steps_per_pass(output_.history_every); ++i)
      step_.record(pass, EndOfStep{last.clock, nullptr, nullptr, true});
    step_.record(pass, last);
  }

  /// The steps wait for each history row, and for each sample of the averages.
  void record_loop() const {
    auto* stepping = device_.allocate<Condition>(1);
    auto* row_due = device_.allocate<Condition>(1);
    once(run_.loop, "begin", BeginLaunch{run_.clock, stepping});
    step_.enter(run_.loop);
    run_.loop.repeat_while(goes_on, stepping, [&](Program& pass) {
      record_pass(pass, {run_.clock, stepping, row_due, true});
      pass.run_if(row_is_due, row_due, [&](Program& history) {
        history.set_stage("history");
        settle(history);
        measure(history, run_.clock);
        if (!output_.probes.empty()) step_.enter(history);
      });
      diagnostics_.average(pass, [&](Program& sample, const auto& accumulate) {
        if (is_flow) settle(sample);
        find_pressure(sample);
        accumulate();
        step_.enter(sample);
      });
    });
    settle(run_.loop);
  }

  /// A row is measured beside the next pass's steps. On a small grid it would cost a tenth of them.
  void record_forked_loop() const {
    constexpr int rows_per_pass = 2;  // a turn of the loop costs as much as a third of a step
    auto* stepping = device_.allocate<Condition>(1);
    auto* last_row_due = device_.allocate<Condition>(1);
    auto* row_clock = device_.allocate<Clock>(1);
    const auto measure_aside = [&](Program& history) {
      history.set_stage("history");
      if (!diagnostics_.stresses_fill_ghosts()) flow_.boundaries.fill_velocity_ghosts(history);
      measure(history, row_clock);
    };
    once(run_.loop, "begin", BeginLaunch{run_.clock, stepping});
    step_.enter(run_.loop);
    run_.loop.repeat_while(goes_on, stepping, [&](Program& pass) {
      for (int row = 0; row < rows_per_pass; ++row) {
        auto* row_due = device_.allocate<Condition>(1);
        once(pass, "hand a due row over", HandOverRow{run_.clock, row_clock, row_due});
        pass.fork([&](Program& side) { side.run_if(row_is_due, row_due, measure_aside); });
        record_pass(pass, {run_.clock, stepping, nullptr, true});
        pass.join();
        step_.settle(pass);
      }
    });
    flow_.boundaries.fill_velocity_ghosts(run_.loop);
    once(run_.loop, "hand a due row over", HandOverRow{run_.clock, row_clock, last_row_due});
    run_.loop.run_if(row_is_due, last_row_due, [&](Program& history) { measure(history, row_clock); });
  }

  Recording& run_;
  const OutputSettings& output_;
  const Flow<T, Dim>& flow_;
  const State& state_;
  const Step& step_;
  Device& device_;
  T* pressure_;
  Diagnostics<T, Dim> diagnostics_;
};

template <class T, int Dim>
Recording record_all(Device& device, const Case& setup, Int3 order, const BodyGeometry* solid) {
  Recording run(device);
  const Plan plan{setup.problem, solid, order, plan_diffusion(setup), setup.path != Path::general};
  const Flow<T, Dim> flow(run.setup, plan, Recording::row_capacity);
  for (T* values : flow.scalars.values()) run.scalars.push_back(reinterpret_cast<std::byte*>(values));
  run.flux_rows = flow.scalars.flux_rows();
  run.flux_count = flow.scalars.flux_count();
  run.layout = flow.fields.geometry.layout;
  for (int c = 0; c < Dim; ++c) run.velocity[c] = reinterpret_cast<std::byte*>(flow.fields.velocity[c]);
  run.clock = flow.fields.clock;
  run.gradient = flow.fields.gradient;
  run.rows = device.allocate<HistoryRow>(Recording::row_capacity);
  run.acceleration = device.allocate<MaxNorm>(1);

  if (solid == nullptr) {
    const std::unique_ptr<Step> step = choose_step(device, flow, setup.path);
    Recorder(run, plan, setup.output, flow, flow, *step).record();
    run.held_pressure = reinterpret_cast<std::byte*>(flow.fields.held_pressure);
    run.holds_second_pressure = flow.viscosity != nullptr;
    return run;
  }
  IterationSettings iteration = setup.iteration;
  iteration.preconditioner =
      device.rank_count() > 1 ? Preconditioner::direct : choose_preconditioner(*solid, iteration.preconditioner);
  const BodyStep<T, Dim> step(run.setup, flow, *solid, order, iteration, Recording::row_capacity);
  Recorder(run, plan, setup.output, flow, step, step).record();
  run.body_record = step.current_record();
  run.body_records = step.measures().records;
  run.body_record_width = step.measures().width;
  return run;
}

}  // namespace

Recording record_run(Device& device, const Case& setup, Int3 order, const BodyGeometry* solid) {
  const bool flat = setup.problem.grid.dimensions() == 2;
  if (setup.precision == Precision::single_precision) {
    return (flat ? record_all<float, 2> : record_all<float, 3>)(device, setup, order, solid);
  }
  return (flat ? record_all<double, 2> : record_all<double, 3>)(device, setup, order, solid);
}

}  // namespace millrace
