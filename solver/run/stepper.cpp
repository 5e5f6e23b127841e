#include "solver/run/stepper.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/linear/krylov.hpp"
#include "kernels/terms/zones.hpp"
#include "solver/io/stored_start.hpp"
#include "solver/run/motion_watch.hpp"

namespace millrace {
namespace {

/// Keeps each launch near a fifth of a second, so that signals and progress stay prompt. No bit depends on it.
std::int64_t steps_for_a_launch(std::int64_t steps, double seconds) {
  constexpr double aim = 0.2;
  constexpr double fastest_step = 1e-6;
  const double each = std::max(fastest_step, seconds / static_cast<double>(steps));
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(aim / each));
}

}  // namespace

Stepper::Stepper(const Plan& plan, const RunOptions& options, RunFolder* folder, const Machine& machine,
                 const Stopwatch& wall, std::function<void(const History&)> note_row)
    : options_(options),
      folder_(folder),
      machine_(machine),
      ranks_(machine.device->ranks()),
      wall_(wall),
      note_row_(std::move(note_row)),
      simulation_(plan, *machine.device, machine.launch),
      setup_(simulation_.plan().setup),
      output_(simulation_, folder, ranks_) {
  if (options.is_steered) simulation_.expect_short_launches();
}

void Stepper::begin(const std::optional<Checkpoint>& checkpoint) {
  result_.step_name = simulation_.recording().step_name;
  expected_balances(simulation_.plan());  // for its refusal
  options_.notice(fmt::format("{}: {} cells in {} precision on {}, {} step", setup_.name, setup_.problem.grid.shape(),
                              setup_.precision == Precision::single_precision ? "single" : "double",
                              machine_.description(), result_.step_name));
  if (const std::string& why = simulation_.recording().why_unfused; !why.empty()) options_.notice("not fused: " + why);
  if (checkpoint) {
    resume(*checkpoint);
  } else {
    Snapshot* stored = setup_.problem.initial_file.empty() ? nullptr : &output_.spare_snapshot();
    if (stored != nullptr) read_stored_start(setup_.problem, *stored);
    simulation_.start(stored);
    write_start();
  }
  std::ranges::for_each(plan_warnings(simulation_.plan(), simulation_.clock().cfl_rate), options_.notice);
  result_.setup_seconds = wall_.seconds();
  since_checkpoint_ = {};
}

void Stepper::write_start() {
  if (folder_ != nullptr) folder_->start_afresh();
  add_rows({simulation_.measure()});
  frame_due_ = schedule_.frame_at_start();
  slices_due_ = schedule_.slices_at_start();
  series_steps_.clear();
  if (simulation_.status() == Status::running) write_what_is_due(false);
  if (simulation_.plan().solid != nullptr && folder_ != nullptr) folder_->add_surfaces(*simulation_.plan().solid);
}

void Stepper::resume(const Checkpoint& checkpoint) {
  Snapshot& snapshot = output_.spare_snapshot();
  read_state(checkpoint, setup_, snapshot);
  if (setup_.output.averages && snapshot.averages.empty() && setup_.output.averages->start < checkpoint.clock.time)
    options_.notice(fmt::format("warning: the checkpoint has no such averages, so they start after t = {:g}",
                                checkpoint.clock.time));
  simulation_.restore(snapshot);
  if (folder_ != nullptr) {
    folder_->rewind_to(checkpoint);
    watch_.read(folder_->history_reader());
    if (simulation_.plan().solid != nullptr) folder_->add_surfaces(*simulation_.plan().solid);
    write_series(false);
  }
  note_convergence();
  has_frame_ = !checkpoint.times.frames.empty() && checkpoint.times.frames.back() == checkpoint.clock.time;
  options_.notice(fmt::format("resuming from {} at step {}, t = {:g}", checkpoint.path.string(), checkpoint.clock.step,
                              checkpoint.clock.time));
}

void Stepper::restore(const Snapshot& snapshot) {
  simulation_.restore(snapshot);
  soundness_ = {};
  result_.explanation.clear();
  last_row_step_ = -1;
}

void Stepper::take_history(const HistoryReader& history) {
  watch_.read(history);
  note_convergence();
}

void Stepper::leave_folder() {
  flush();
  output_.leave_folder();
  folder_ = nullptr;
}

void Stepper::note_edit() {
  has_converged_ = false;
  if (simulation_.clock().step > 0 || status() == Status::diverged) return;
  flush();
  write_start();
}

void Stepper::add_rows(std::vector<History> rows) {
  for (const History& row : rows) {
    top_speed_ = std::max(top_speed_, row["max_velocity"]);
    dissipation_ = row["dissipation"];
    last_row_step_ = static_cast<std::int64_t>(row["step"]);
    leaks_.add(row);
    if (ranks_.is_first()) watch_.add(row);
    note_row_(row);
  }
  output_.add_rows(std::move(rows));
}

void Stepper::note_convergence() {
  has_converged_ = setup_.time.until && simulation_.status() != Status::diverged &&
                   ranks_.any(watch_.is_met(simulation_.clock().step));
}

Status Stepper::status() const { return has_converged_ ? Status::converged : simulation_.status(); }

bool Stepper::must_stop() const {
  return ranks_.any((options_.stop != nullptr && options_.stop->load()) ||
                    (!options_.is_steered && wall_.seconds() >= setup_.time.max_wall));
}

void Stepper::note_unconverged_solves() {
  if (simulation_.plan().solid == nullptr) return;
  const auto count = static_cast<std::int64_t>(simulation_.numbers("bodies")[body_record::unconverged]);
  if (count > 0 && result_.unconverged_solves == 0) {
    std::string advice = fmt::format("raise solver.max_iterations ({})", setup_.iteration.most);
    if (ranks_.count == 1) advice += ", or try the other solver.preconditioner";
    if (setup_.precision == Precision::single_precision) advice += ", or use double precision";
    options_.notice(fmt::format("warning: by step {} a pressure solve has stopped short of solver.tolerance; {}",
                                simulation_.clock().step, advice));
  }
  result_.unconverged_solves = count;
}

LaunchLimits Stepper::next_launch(Goal goal) const {
  const ClockState& now = simulation_.clock();
  LaunchLimits limits = schedule_.next_launch(now);
  const std::int64_t budget = options_.step_budget > 0 ? options_.step_budget : step_budget_;
  limits.pause_step = std::min({limits.pause_step, now.step + budget, watch_.next_verdict(now.step), goal.step});
  const double own_target = std::min(limits.target_time, setup_.time.end);
  if (own_target == never || !goal.is_at(own_target)) limits.target_time = std::min(own_target, goal.time);
  return limits;
}

void Stepper::take_steps(Goal goal) {
  const Stopwatch stepping;
  options_.progress(simulation_.clock());
  while (status() == Status::running && !goal.is_reached(simulation_.clock()) && !must_stop()) {
    const ClockState before = simulation_.clock();
    const Stopwatch launch;
    machine_.device->traffic = {};
    add_rows(simulation_.advance(next_launch(goal)));
    result_.traffic += machine_.device->traffic;
    const ClockState& now = simulation_.clock();
    step_budget_ = steps_for_a_launch(now.step - before.step, ranks_.largest(launch.seconds()));
    result_.steps_taken += now.step - before.step;
    options_.progress(now);
    if (simulation_.plan().pressure.method == PressureMethod::iteration) note_unconverged_solves();
    note_convergence();
    output_.look_at_shared_files();
    if (status() != Status::diverged) std::ranges::for_each(motion_warnings(simulation_), options_.notice);

    has_frame_ = false;
    frame_due_ = schedule_.frame_due(before, now);
    slices_due_ = schedule_.slices_due(before, now);
    checkpoint_due_ = schedule_.checkpoint_due(before, now);
    if (status() != Status::running) break;
    checkpoint_due_ |= ranks_.any(since_checkpoint_.seconds() >= setup_.output.checkpoints.every_wall);
    if (checkpoint_due_) since_checkpoint_ = {};
    write_what_is_due(false);
  }
  result_.stepping_seconds += stepping.seconds();
}

bool Stepper::judge(const Snapshot& snapshot, bool has_bounds) {
  if (soundness_.has_blown_up) return false;
  Soundness now = judge_state(setup_, snapshot, ranks_, has_bounds);
  if (now.has_blown_up || !now.warnings.empty()) soundness_ = std::move(now);
  return !soundness_.has_blown_up;
}

/// A resume writes those of its checkpoint again, so that a run which goes on loses the extra ones of its former end.
void Stepper::write_series(bool is_final) {
  if (folder_ == nullptr) return;
  const ClockState clock = simulation_.clock();
  const std::vector<bool> due = schedule_.series_due(clock.time);
  const std::vector<SpectrumSettings>& spectra = setup_.output.spectra;
  series_steps_.resize(due.size(), -1);
  for (std::size_t i = 0; i < due.size(); ++i) {
    if ((!due[i] && !is_final) || std::exchange(series_steps_[i], clock.step) == clock.step) continue;
    if (i < spectra.size()) {
      output_.add_job([this, i, clock, &name = spectra[i].name, energies = simulation_.spectrum(i)] {
        folder_->add_spectrum(name, clock.time, simulation_.recording().spectra[i].width, energies);
      });
    } else {
      const Cloud& cloud = setup_.problem.clouds[i - spectra.size()];
      output_.wait_for_all();  // a cloud may be large, so only one waits at a time
      output_.add_job([this, clock, &cloud, numbers = simulation_.numbers(cloud.state_name())] {
        folder_->add_particles(cloud.name, clock, numbers);
      });
    }
  }
}

/// One snapshot serves all. The frame comes first, because a checkpoint lists the frames before it.
void Stepper::write_what_is_due(bool is_final) {
  write_series(is_final);
  const bool writes = options_.writes_files;
  const bool frame = std::exchange(frame_due_, false) && writes;
  const bool checkpoint = std::exchange(checkpoint_due_, false) && writes;
  std::vector<Slice> slices = std::exchange(slices_due_, {});
  if (!writes) slices.clear();
  has_frame_ |= frame;
  const auto derived = frame && simulation_.recording().device_frame ? output_.start_frame() : nullptr;
  const bool is_whole = (frame && !derived) || checkpoint || is_final;
  const auto write_derived = [this, derived] {
    if (const FrameContent content = derived(); !soundness_.has_blown_up) folder_->add_frame(content);
  };
  if (derived && !checkpoint && !is_final) output_.add_job(write_derived);
  if (!is_whole && slices.empty()) return;

  const bool is_state = checkpoint || is_final;
  const FrameSettings& frames = setup_.output.frames;
  const bool shares_frame = frame && frames.coarsen == 1 && frames.format != FrameFormat::vtk;
  SnapshotJob job;
  job.judge = [=, this, knew_bounds = knows_bounds](const Snapshot& snapshot) {
    if (!is_state) return !soundness_.has_blown_up;
    const bool is_sound = judge(snapshot, knew_bounds);
    if (derived) write_derived();
    return is_sound && writes;
  };
  if (shares_frame) job.files.push_back(SharedKind::frame);
  if (checkpoint) job.files.push_back(SharedKind::checkpoint);
  if (is_final) job.files.push_back(SharedKind::final_state);
  job.reads_all = (frame && !shares_frame) || !slices.empty() || (is_state && setup_.output.averages);
  job.write = [=, this](const Snapshot& snapshot) {
    if (frame && !derived) folder_->add_frame(snapshot);
    for (const Slice& slice : slices) folder_->add_slice(slice, snapshot);
    if (checkpoint) folder_->add_checkpoint(snapshot);
    if (is_final) folder_->write_final(snapshot);
  };
  output_.add_snapshot({is_whole ? std::vector<Slice>() : slices, is_state, true}, std::move(job));
}

RunResult Stepper::assess() {
  note_unconverged_solves();
  result_.clock = simulation_.clock();
  result_.status = status();
  result_.watched = watch_.estimate();
  output_.add_snapshot({}, {.judge = [this](const Snapshot& snapshot) { return judge(snapshot, knows_bounds); }});
  flush();
  warn_at_end();
  return result_;
}

RunResult Stepper::finish() {
  note_unconverged_solves();
  if (result_.unconverged_solves > 0) {
    options_.notice(fmt::format("warning: {} pressure solves in all stopped short of solver.tolerance",
                                result_.unconverged_solves));
  }
  result_.clock = simulation_.clock();
  result_.status = status() == Status::running ? Status::stopped : status();
  result_.watched = watch_.estimate();
  if (result_.clock.step % setup_.output.history_every != 0 && result_.clock.step != last_row_step_)
    add_rows({simulation_.measure()});
  if (result_.status == Status::stopped) {
    checkpoint_due_ = true;
    write_what_is_due(false);
  } else if (result_.status != Status::diverged) {
    if (setup_.output.averages && setup_.output.averages->start > result_.clock.time)
      options_.notice("warning: the run has ended before output.averages.start, so there are no averages");
    frame_due_ |= schedule_.frame_at_end() && !has_frame_;
    write_what_is_due(true);
  }
  flush();
  warn_at_end();
  if (result_.status != Status::diverged) return result_;
  has_converged_ = false;
  simulation_.declare_diverged();
  const auto explain = [this](const Snapshot& snapshot) {
    result_.explanation = explain_divergence(setup_, snapshot);
    if (folder_ != nullptr) folder_->write_diverged(snapshot);
  };
  output_.add_snapshot({}, {.write = explain});
  flush();
  return result_;
}

void Stepper::warn_at_end() {
  const auto warn = [&](const std::string& warning) {
    if (!warning.empty()) options_.notice(warning);
  };
  std::ranges::for_each(soundness_.warnings, options_.notice);
  if (ranks_.any(soundness_.has_blown_up)) result_.status = Status::diverged;
  if (result_.status == Status::diverged) return;
  warn(leaks_.warning());
  if (result_.status == Status::finished || result_.status == Status::max_steps) warn(watch_.warning());
  if (setup_.problem.has_zone_forces() && result_.status != Status::stopped && result_.status != Status::running)
    warn(resistance_warning(setup_.problem, simulation_.numbers(ModeMemory::state_name), dissipation_));
  if (result_.status == Status::steady) warn(steady_warning(simulation_.plan(), result_.clock, top_speed_));
}

}  // namespace millrace
