// Time, the choice of dt, and the decision to stop: all made on the device.
#pragma once

#include "kernels/condition.hpp"
#include "kernels/step/runge_kutta.hpp"

namespace millrace {

enum class Status : int { running, finished, steady, max_steps, diverged, stopped, converged };

/// What the case asks of the clock. A "CFL rate" here is |u|/dx + |v|/dy + |w|/dz: the Courant number per unit time.
struct StepRules {
  double fixed_dt;  ///< 0 for adaptive steps
  double cfl;
  double dt_limit;        ///< from all that step_limits.hpp finds, and from `time.max_dt`
  double diffusion_rate;  ///< 1 / diffusion's share of that limit, to which eddies add
  double first_dt;        ///< a longer step may only be a tenth of the time that has passed
  double end;
  double steady;       ///< 0 for no steady test
  double steady_from;  ///< until then, something that the case prescribes has yet to change
  std::int64_t max_steps;
  std::int64_t history_every;
  std::int64_t sample_every;  ///< of the averages; 0 without them
  double sample_start;
};

/// The longest step that follows what the case prescribes, over a stretch of time. It narrows towards its ends, to
/// meet a quicker neighbour or a jump.
struct Stretch {
  static constexpr double slope = 0.5;

  double start, end;
  double dt, dt_at_start, dt_at_end;

  MILLRACE_HD double dt_at(double time) const {
    return smaller(dt, smaller(std::fma(slope, time - start, dt_at_start), std::fma(slope, end - time, dt_at_end)));
  }
};

/// Where one launch ends. Only `target_time` changes the solution.
struct LaunchLimits {
  double target_time;  ///< a time to reach exactly; at most the end
  double pause_time;   ///< return after the first step that reaches it
  std::int64_t pause_step;
};

/// The part of the clock that a checkpoint holds.
struct ClockState {
  double time;
  double time_error;  ///< what rounding has added to `time` since the last target time
  double last_dt;
  double longest_dt;  ///< since the start-up
  double cfl_rate;    ///< the largest, as the last stage saw it, a third of a step ago
  double cfl_rate_growth;
  double rate_of_change;
  std::int64_t step;

  /// A flow from rest may shorten its first steps by any factor.
  static constexpr int start_up_steps = 100;

  MILLRACE_HD bool has_run_away() const {
    constexpr double runaway_courant = 100;
    return !(cfl_rate * last_dt < runaway_courant);
  }
  /// Whether the adaptive step has shrunk so far that the run would never end.
  MILLRACE_HD bool has_stalled(double cfl) const {
    constexpr double of_longest = 1e-3;
    constexpr double of_time = 1e-12;
    return cfl_rate * larger(longest_dt * of_longest, time * of_time) > cfl;
  }
};

/// The part of the clock that steps change.
struct ClockProgress {
  // What every stage reads comes first, in one cache line.
  double dt;
  int idle;     ///< a row, a sample or the launch's end is due: unrolled steps store nothing until it has been served
  int swapped;  ///< an odd number of steps have run since a fused step was entered
  MaxNorm max_cfl_rate;
  MaxNorm max_change;  ///< largest |u1 - u0|
  int row_due;
  int launch_over;
  int rows;  ///< history rows collected in this launch
  Status status;
  MaxNorm eddy_rate;        ///< 1 / the longest stable step under the eddy viscosity or the feedback alone
  int has_sampled;          ///< for the averages
  std::int64_t entered_at;  ///< the step at which the tiles last took the ordinary velocity over
  double next_time;
  const Stretch* stretch;  ///< the present one of a timetable that has no end; null if nothing changes
  ClockState state;
};

struct Clock : ClockProgress {
  StepRules rules;
  LaunchLimits launch;

  // The times between which a stage runs. Outside a step, both are the present.
  MILLRACE_HD double time_after(Moment moment) const {
    if (!moment.is_stage()) return state.time;
    return moment.is_last_stage() ? next_time : state.time + wray::reach(moment.stage()) * dt;
  }
  MILLRACE_HD double time_before(Moment moment) const {
    return moment.stage() > 0 ? time_after(Moment::of_stage(moment.stage() - 1)) : state.time;
  }

  /// What turns a rate into a change. A tendency is the change over unit time.
  MILLRACE_HD double interval(Moment moment) const { return moment.is_stage() ? dt : 1; }

  /// Solves dt (CFL rate + growth (lag + dt)) = cfl, so that an accelerating flow keeps its Courant number as well.
  /// The rounding is spelled out: several kernels plan steps, and no bit may depend on which one did.
  MILLRACE_HD double stable_dt() const {
    if (rules.fixed_dt > 0) return rules.fixed_dt;
    const double now = std::fma(state.cfl_rate_growth, state.last_dt * (1 - wray::reach(1)), state.cfl_rate);
    const double dt_flow = 2 * rules.cfl / (now + std::sqrt(std::fma(now, now, 4 * state.cfl_rate_growth * rules.cfl)));
    double limit = smaller(rules.dt_limit, larger(rules.first_dt, 0.1 * state.time));
    if (eddy_rate != 0) limit = smaller(limit, 1 / (rules.diffusion_rate + from_max_norm(eddy_rate)));
    if (stretch != nullptr) limit = smaller(limit, stretch->dt_at(state.time));
    return smaller(limit, dt_flow);
  }

  /// Picks the next step. The approach to a target time is spread over the last steps, so that none is a sliver.
  MILLRACE_HD void plan() {
    constexpr double slack = 1e-6;
    constexpr double spread_steps = 3;
    dt = stable_dt();
    const double left = launch.target_time - state.time;
    const double steps = larger(1.0, std::ceil(left / dt - slack));
    const bool fits = rules.fixed_dt > 0 && std::fabs(left - steps * dt) <= slack * dt;
    if (steps <= spread_steps && !fits) dt = left / steps;
    next_time = steps == 1 ? launch.target_time : state.time + (dt - state.time_error);
  }

  MILLRACE_HD bool launch_ends_at(std::int64_t step, double time) const {
    return time >= smaller(launch.target_time, launch.pause_time) ||
           step >= smaller(launch.pause_step, rules.max_steps);
  }

  MILLRACE_HD bool wants_sample() const {
    return rules.sample_every > 0 && state.time >= rules.sample_start - 1e-9 * state.last_dt &&
           (has_sampled == 0 || state.step % rules.sample_every == 0 || status != Status::running);
  }

  /// Whether anything will look at the rate of change or the forces of the step that has begun.
  MILLRACE_HD bool is_watched() const {
    return rules.steady > 0 || (state.step + 1) % rules.history_every == 0 || launch_ends_at(state.step + 1, next_time);
  }

  /// A blow-up is caught while the numbers are still finite, so that its place can be found.
  MILLRACE_HD Status judge() const {
    constexpr double runaway_change = 1e30;
    if (state.has_run_away() || !(state.rate_of_change * state.last_dt < runaway_change)) return Status::diverged;
    if (rules.fixed_dt == 0 && state.has_stalled(rules.cfl)) return Status::diverged;
    if (state.time >= rules.end) return Status::finished;
    // The first step cannot feel a wall that starts moving from rest.
    const bool has_settled = state.step > 1 && state.time - 1.5 * state.last_dt >= rules.steady_from;
    if (has_settled && state.rate_of_change < rules.steady) return Status::steady;
    return state.step >= rules.max_steps ? Status::max_steps : Status::running;
  }

  /// `await_norms()` completes the three max norms. On a small grid the next step waits for all that follows it.
  template <class Await>
  MILLRACE_HD void finish_step(const Await& await_norms) {
    const double since_last_rate = state.last_dt * (1 - wray::reach(1)) + dt * wray::reach(1);
    state.time_error = next_time == launch.target_time ? 0 : (next_time - state.time) - (dt - state.time_error);
    state.time = next_time;
    state.last_dt = dt;
    state.longest_dt = state.step < ClockState::start_up_steps ? 0 : larger(state.longest_dt, dt);
    ++state.step;
    swapped ^= 1;
    while (stretch != nullptr && state.time >= stretch->end) ++stretch;
    row_due = static_cast<int>(state.step % rules.history_every == 0);
    launch_over = static_cast<int>(launch_ends_at(state.step, state.time));
    idle = row_due | static_cast<int>(wants_sample());

    await_norms();
    const double cfl_rate = from_max_norm(max_cfl_rate);
    state.cfl_rate_growth = larger(0.0, (cfl_rate - state.cfl_rate) / since_last_rate);
    state.cfl_rate = cfl_rate;
    state.rate_of_change = from_max_norm(max_change) / (wray::reach(0) * dt);
    max_cfl_rate = max_change = 0;
    status = judge();
    launch_over |= static_cast<int>(status != Status::running);
    idle |= launch_over;
    plan();
  }
};

/// The b of a stage's implicit diffusion, (1 - b L) change = r. The scheme is Crank and Nicolson's, but a run's first
/// step is backward Euler, which damps a rough start and keeps the second order (Rannacher 1984).
struct Spread {
  const Clock* clock = nullptr;  ///< null for none
  double rate = 0;               ///< the diffusivity times the stage's span
  bool is_backward = false;      ///< in every step

  MILLRACE_HD double share() const { return is_backward || clock->state.step == 0 ? 1 : 0.5; }
  MILLRACE_HD double operator()() const { return rate * share() * clock->dt; }
};

/// Starts a launch.
struct BeginLaunch {
  Clock* clock;
  Condition* stepping;  ///< or null

  MILLRACE_HD void operator()() const {
    clock->idle = clock->row_due = clock->launch_over = clock->rows = 0;
    clock->max_cfl_rate = clock->max_change = 0;
    clock->plan();
    if (stepping != nullptr) stepping->set(true);
  }
};

/// Ends a step. The last one of a loop's body has the conditions, and sets them.
struct EndOfStep {
  Clock* clock = nullptr;
  Condition* stepping = nullptr;
  Condition* row_due = nullptr;
  bool is_wanted = false;  ///< false for a default EndOfStep, which stands for none

  MILLRACE_HD void operator()() const {
    finish([] {});
  }

  /// It may start while the step's kernels still raise the max norms, until `wait()` returns.
  template <class Wait>
  MILLRACE_HD void finish(const Wait& wait) const {
    Clock now = *clock;
    if (now.idle != 0) {
      wait();
    } else {
      now.finish_step([&] {
        wait();
        const volatile Clock* const latest = clock;
        now.max_cfl_rate = latest->max_cfl_rate;
        now.max_change = latest->max_change;
        now.eddy_rate = latest->eddy_rate;
      });
      static_cast<ClockProgress&>(*clock) = now;
    }
    if (stepping == nullptr) return;
    stepping->set(now.launch_over == 0);
    if (row_due != nullptr) row_due->set(now.row_due != 0);
  }
};

/// Hands a row that is due to a copy of the clock, so that the steps can go on while it is measured.
struct HandOverRow {
  Clock* clock;
  Clock* copy;
  Condition* row_due;

  MILLRACE_HD void operator()() const {
    const Clock now = *clock;
    row_due->set(now.row_due != 0);
    *copy = now;
    if (now.row_due == 0) return;
    clock->rows = now.rows + 1;
    clock->row_due = 0;
    clock->idle = now.launch_over;
  }
};

}  // namespace millrace
