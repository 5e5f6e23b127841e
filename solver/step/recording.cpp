#include "solver/step/recording.hpp"

#include "solver/diagnostics/averages.hpp"
#include "solver/diagnostics/derive_frame.hpp"
#include "solver/diagnostics/energy.hpp"
#include "solver/diagnostics/monitors.hpp"
#include "solver/diagnostics/opening_flows.hpp"
#include "solver/diagnostics/probes.hpp"
#include "solver/diagnostics/row_pressure.hpp"
#include "solver/diagnostics/spectra.hpp"
#include "solver/diagnostics/wall_shear.hpp"
#include "solver/step/fused/fused_steps.hpp"
#include "solver/step/general_step.hpp"
#include "solver/step/time_loop.hpp"

namespace millrace {
namespace {

template <class T, int Dim>
class Model final : public Observer, public Steering {
 public:
  Model(Recording& run, const Plan& plan)
      : context_(run.prepare, plan, run.state, run.history),
        terms_(context_),
        general_(context_, terms_),
        fused_(choose_fused_step(context_, terms_)),
        probes_(context_),
        monitors_(context_),
        openings_(context_),
        wall_shear_(context_),
        averages_(context_),
        energy_(context_) {
    run.history.require_all_bound();
    describe(run);
    const auto nothing = [](Program&) {};
    general_.calibrate(run.prepare);
    general_.start(run.start, run.cfl_rate_growth);
    sample(run.start, nothing, nothing);
    general_.resume(run.resume);
    measure_row(run.row, nullptr);
    general_.find_pressure(run.pressure);
    probes_.find_mean_pressure(run.pressure);
    record_time_loop(run.loop, step(), *this, run.clock, plan.setup.output);
    if (run.device_frame) record_frame(run.frame, *run.device_frame);
    for (const SpectrumSettings& spectrum : plan.setup.output.spectra)
      run.spectra.push_back(record_spectrum(context_, spectrum));
  }

  void record_short_loop(Program& program) const override {
    millrace::record_short_loop(program, step(), *this, context_.fields.clock, context_.plan.setup.output);
  }

  void record_lone_step(Program& program, const StepMail& mail, bool has_row) const override {
    millrace::record_lone_step(program, step(), *this, context_.history.next_row(context_.fields.clock),
                               context_.fields.clock, context_.plan.setup.output, mail, has_row);
  }

  void record_revisit(Program& program) const override {
    context_.momentum.close_faces(program);
    general_.resume(program);
  }

  void record_restart(Program& program, MaxNorm* cfl_rate_growth) const override {
    general_.restart(program, cfl_rate_growth);
  }

  void record_rates(Program& program, MaxNorm* rates) const override { context_.momentum.note_rates(program, rates); }

  void record_frame(Program& program, const DeviceFrame& frame) const override {
    if (frame.needs_pressure()) {
      general_.find_pressure(program);
      probes_.find_mean_pressure(program);
    }
    derive_frame(program, context_, probes_.mean_pressure(), frame);
  }

  void measure(Program& program) const override { measure_row(program, last_phi()); }

  void measure_terms(Program& program) const override {
    const HistoryColumns row = context_.history.next_row(context_.fields.clock);
    if (!openings_.is_empty()) openings_.measure(program, row, find_row_pressure(program, context_, last_phi()), true);
    terms_.measure(program, row);
  }

  void measure_flow(Program& program, Clock* copy) const override {
    if (wall_shear_.is_empty()) fill_ghosts(program);
    wall_shear_.measure(program, context_.history.next_row(copy));
    energy_.measure(program, copy);
  }

  void fill_ghosts(Program& program) const override { context_.boundaries.fill_velocity_ghosts(program); }

  bool finds_pressure() const override { return !context_.projection.is_masked(); }

  void sample(Program& program, const std::function<void(Program&)>& before,
              const std::function<void(Program&)>& after) const override {
    averages_.if_due(program, [&](Program& body) {
      before(body);
      general_.find_pressure(body);
      averages_.accumulate(body);
      terms_.sample(body, averages_.record());
      after(body);
    });
  }

 private:
  const Step& step() const { return fused_.step ? *fused_.step : static_cast<const Step&>(general_); }

  const T* last_phi() const {
    return step().own_phi() != nullptr ? static_cast<const T*>(step().own_phi()) : context_.projection.phi();
  }

  /// `phi` is null unless a step has just ended.
  void measure_row(Program& program, const T* phi) const {
    const HistoryColumns row = context_.history.next_row(context_.fields.clock);
    const OutputSettings& output = context_.plan.setup.output;
    const bool reads_pressure = !openings_.is_empty() || output.monitors_pressure();
    if (phi == nullptr && (reads_pressure || !output.probes.empty())) general_.find_pressure(program);
    const RowPressure<T> pressure = reads_pressure ? find_row_pressure(program, context_, phi) : RowPressure<T>{};
    openings_.measure(program, row, pressure, phi != nullptr);
    monitors_.measure(program, row, pressure);
    if (!output.probes.empty()) {
      if (phi != nullptr) general_.find_pressure(program);
      probes_.measure(program, row);
    }
    wall_shear_.measure(program, row);
    terms_.measure(program, row);
    energy_.measure(program, context_.fields.clock);
  }

  void describe(Recording& run) const {
    run.step_name = step().name();
    if (fused_.step && context_.projection.is_masked()) run.step_name += "+" + context_.projection.name();
    run.why_unfused = fused_.why_not;
    run.words_per_step = wray::stages * step().words_moved();
    run.layout = context_.fields.cells();
    run.clock = context_.fields.clock;
    run.cfl_rate_growth = context_.device.template allocate<MaxNorm>(1);
    run.pressure_field = reinterpret_cast<std::byte*>(context_.reported_pressure());
    run.mean_pressure = probes_.mean_pressure();
    run.gradient = context_.fields.gradient;
    run.averages = averages_.record();
    run.average_count = averages_.size();
  }

  Context<T, Dim> context_;
  Terms<T, Dim> terms_;
  GeneralStep<T, Dim> general_;
  FusedChoice fused_;
  Probes<T, Dim> probes_;
  Monitors<T, Dim> monitors_;
  OpeningFlows<T, Dim> openings_;
  WallShear<T, Dim> wall_shear_;
  Averages<T, Dim> averages_;
  Energy<T, Dim> energy_;
};

template <class T>
std::shared_ptr<const Steering> record_model(Recording& run, const Plan& plan) {
  if (plan.problem().grid.dimensions() == 2) return std::make_shared<Model<T, 2>>(run, plan);
  return std::make_shared<Model<T, 3>>(run, plan);
}

}  // namespace

Recording::Recording(Device& device, const Plan& plan)
    : prepare(device),
      start(device),
      resume(device),
      loop(device),
      row(device),
      pressure(device),
      frame(device),
      history(device, history_columns(plan.setup)),
      inputs(device, plan.problem().inputs, state) {
  if (const FrameSettings& frames = plan.setup.output.frames; pays_to_derive_on_device(plan.setup, device))
    device_frame = std::make_unique<DeviceFrame>(device, plan.problem(), frame_items(plan.problem(), frames),
                                                 frames.coarsen, frames.precision);
  model = plan.setup.precision == Precision::single_precision ? record_model<float>(*this, plan)
                                                              : record_model<double>(*this, plan);
}

}  // namespace millrace
