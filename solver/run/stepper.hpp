// Takes a simulation's steps, writes what falls due on the way, and watches for what may be wrong.
#pragma once

#include "solver/run/leaks.hpp"
#include "solver/run/output_queue.hpp"
#include "solver/run/run.hpp"
#include "solver/run/schedule.hpp"
#include "solver/run/stability.hpp"
#include "solver/run/until.hpp"

namespace millrace {

/// The steps stop at whichever comes first, unless the case ends sooner.
struct Goal {
  double time = never;
  std::int64_t step = no_step;

  /// Up to rounding, which must not leave a sliver of a step.
  bool is_at(double other) const { return std::abs(other - time) <= 1e-12 * other; }
  bool is_reached(const ClockState& now) const { return now.step >= step || now.time >= time || is_at(now.time); }
};

class Stepper {
 public:
  /// It refers to all but the plan. `folder` is null on ranks but the first, and if the run writes no files.
  Stepper(const Plan& plan, const RunOptions& options, RunFolder* folder, const Machine& machine, const Stopwatch& wall,
          std::function<void(const History&)> note_row);

  void begin(const std::optional<Checkpoint>& checkpoint);
  void take_steps(Goal goal);
  /// Writes the last state, or a checkpoint if the case has steps left.
  RunResult finish();
  /// The same judgement of the present state, with nothing written.
  RunResult assess();
  /// Until all that was due is in its files.
  void flush() { output_.finish(); }

  void leave_folder();

  Status status() const;
  Simulation& simulation() { return simulation_; }
  const Simulation& simulation() const { return simulation_; }
  Snapshot& spare_snapshot() { return output_.spare_snapshot(); }

  /// It must have no folder.
  void restore(const Snapshot& snapshot);
  /// That of the state from which it goes on.
  void take_history(const HistoryReader& history);
  /// After a program has written to the fields. Before the first step, they replace the start in the output too.
  void note_edit();
  /// Until a program writes to them, the scalars' bounds follow from the case.
  bool knows_bounds = true;

 private:
  void write_start();
  void resume(const Checkpoint& checkpoint);
  void add_rows(std::vector<History> rows);
  void note_convergence();
  void note_unconverged_solves();
  bool must_stop() const;
  LaunchLimits next_launch(Goal goal) const;
  void write_series(bool is_final);
  void write_what_is_due(bool is_final);
  /// Returns whether the state is finite.
  bool judge(const Snapshot& snapshot, bool has_bounds);
  void warn_at_end();

  const RunOptions& options_;
  RunFolder* folder_;
  const Machine& machine_;
  const Ranks& ranks_;
  const Stopwatch& wall_;
  std::function<void(const History&)> note_row_;
  Simulation simulation_;
  const Case& setup_;
  Schedule schedule_{setup_};
  MeanWatch watch_{setup_};
  LeakWatch leaks_{simulation_.plan()};
  RunResult result_;
  Stopwatch since_checkpoint_;
  std::int64_t step_budget_ = 1;
  std::int64_t last_row_step_ = -1;
  bool has_frame_ = false;  ///< of the present state
  double top_speed_ = 0;
  double dissipation_ = 0;
  bool has_converged_ = false;
  Soundness soundness_;  ///< of the last state that had a fault; the writer thread sets it
  bool frame_due_ = false;
  bool checkpoint_due_ = false;
  std::vector<Slice> slices_due_;
  std::vector<std::int64_t> series_steps_;  ///< at which each was last written
  OutputQueue output_;
};

}  // namespace millrace
