#include "solver/run/stability.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernels/linear/krylov.hpp"
#include "solver/case/sampling.hpp"
#include "solver/geometry/wetted.hpp"
#include "solver/run/wall_units.hpp"
#include "solver/step/inflow_turbulence.hpp"

namespace millrace {
namespace {

/// The first value that is no number, or else the largest.
struct Worst {
  const char* name = "";
  Int3 cell{};
  double value = 0;
  double size = -1;

  void consider(const char* field, Int3 at, double entry, double unit) {
    if (!std::isnan(size) && !(std::abs(entry) / unit <= size)) *this = {field, at, entry, std::abs(entry) / unit};
  }
};

std::string stability_warning(const Plan& plan, double cfl_rate) {
  const Case& setup = plan.setup;
  if (setup.time.cfl > stable_courant)
    return fmt::format("time.cfl = {:g} is above the stability limit of {:.3g}", setup.time.cfl, stable_courant);
  cfl_rate = std::max(cfl_rate, plan.limits.boundary_cfl_rate);
  const double limit = std::min(plan.limits.diffusion, cfl_rate > 0 ? stable_courant / cfl_rate : never);
  if (setup.time.dt > limit)
    return fmt::format("time.dt = {:g} is above the stability limit of {:.3g}", setup.time.dt, limit);
  constexpr double unbounded_courant = 2 * bounded_courant;
  if (setup.time.dt * cfl_rate <= unbounded_courant || std::ranges::none_of(setup.problem.scalars, &Scalar::bounded))
    return "";
  return fmt::format("time.dt = {:g} is too long for a bounded scalar, which keeps its bounds up to {:.3g}",
                     setup.time.dt, bounded_courant / cfl_rate);
}

std::string pace_warning(const Plan& plan) {
  constexpr double coarsest = 4;  // times an adaptive step: about six to a period
  const Changes& changes = plan.changes;
  const double dt = plan.setup.time.dt;
  const double end = std::min(plan.setup.time.end, dt * static_cast<double>(plan.setup.time.max_steps));
  const auto text = [&](double time) {
    return fmt::format(
        "time.dt = {:g} is too long to follow what the case prescribes near t = {:.4g}; shorten it, or "
        "remove it to let the step adapt",
        dt, time);
  };
  for (std::size_t i = 1; i < changes.jumps.size() && changes.jumps[i] <= end; ++i) {
    if (changes.jumps[i] - changes.jumps[i - 1] < 2 * dt) return text(changes.jumps[i - 1]);
  }
  for (const Changes::Pace& pace : changes.paces) {
    const bool is_brief = pace.span.high - pace.span.low < coarsest * pace.dt;  // as the start of a root is
    if (dt > coarsest * pace.dt && !is_brief && pace.span.low < end) return text(pace.span.low);
  }
  return "";
}

/// Crank and Nicolson's stages multiply a mode of decay rate r by about 1 - 4 / (r dt span) in size.
std::string ringing_warning(const Plan& plan) {
  constexpr double wanted_decays = 5;
  const TimeSettings& time = plan.setup.time;
  if (!plan.diffusion.implicit || plan.solid != nullptr || time.dt == 0) return "";
  double decay_per_step = 0;
  for (int stage = 0; stage < wray::stages; ++stage)
    decay_per_step += 4 * plan.limits.explicit_diffusion / (stable_decay * time.dt * wray::span(stage));
  constexpr double many_steps = 1e4;
  const double steps = std::min(time.end / time.dt, static_cast<double>(time.max_steps));
  if (decay_per_step * std::max(steps, many_steps) >= wanted_decays) return "";
  return fmt::format(
      "time.dt = {:g} is {:.2g} times the limit of explicit diffusion, so a rough start hardly decays; "
      "remove time.dt, and the steps grow from that limit",
      time.dt, time.dt / plan.limits.explicit_diffusion);
}

}  // namespace

std::vector<std::string> plan_warnings(const Plan& plan, double cfl_rate) {
  const TimeSettings& time = plan.setup.time;
  std::vector<std::string> warnings{stability_warning(plan, cfl_rate), pace_warning(plan), ringing_warning(plan)};
  if (time.steady > 0 && plan.changes.last == never)
    warnings.emplace_back(
        "time.steady cannot be met, since a value that the case prescribes never stops changing; give time.end");
  if (plan.solid != nullptr && plan.setup.precision == Precision::single_precision &&
      plan.setup.iteration.fixed_count == 0 && plan.setup.iteration.tolerance < least_tolerance<float>) {
    warnings.push_back(fmt::format("solver.tolerance = {:g} is beyond single precision, which stops at {:.1g}",
                                   plan.setup.iteration.tolerance, least_tolerance<float>));
  }
  std::ranges::copy(opening_warnings(plan.setup, plan.solid.get(), plan.levels, plan.drains),
                    std::back_inserter(warnings));
  std::ranges::copy(eddy_warnings(plan.problem()), std::back_inserter(warnings));
  std::erase(warnings, "");
  for (std::string& warning : warnings) warning.insert(0, "warning: ");
  return warnings;
}

std::string steady_warning(const Plan& plan, const ClockState& clock, double speed) {
  const Case& setup = plan.setup;
  constexpr double most_drift = 0.05;
  double scale = speed;
  for (const Scalar& scalar : setup.problem.scalars) {
    const auto [given, gain] =
        sample_scalar(setup.problem, scalar, clock.time, rough_areas(setup.problem, plan.solid.get()));
    scale = std::max(scale, given.high - given.low + (gain.high - gain.low) * clock.time);
  }
  const double drift = clock.rate_of_change * clock.time;
  if (scale == 0 || drift <= most_drift * scale) return "";
  return fmt::format(
      "warning: the flow is not steady yet: at this rate it would change by {:.2g} in as long again, beside values "
      "of {:.2g}. time.steady is a change per unit of time, in the case's units; try {:.0e}",
      drift, scale, 1e-4 * scale / clock.time);
}

Soundness judge_state(const Case& setup, const Snapshot& snapshot, const Ranks& ranks, bool knows_bounds) {
  constexpr double notable = 0.05;  // of the range
  constexpr double blown_up = 100;
  const Problem& problem = setup.problem;
  double sum = 0;
  std::vector<Interval> ranges(snapshot.scalars.size(), {never, -never});
  for_each_in(snapshot.own, [&](Int3 at) {
    for (int c = 0; c < problem.grid.dimensions(); ++c) sum += snapshot.velocity[c](at);
    const bool is_fluid = snapshot.solid == nullptr || snapshot.solid->mask.owner(Mask::centres, at) == 0;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      const double value = snapshot.scalars[i](at);
      sum += value;
      if (is_fluid) ranges[i] = {std::min(ranges[i].low, value), std::max(ranges[i].high, value)};
    }
  });
  for (Interval& range : ranges) range = {-ranks.largest(-range.low), ranks.largest(range.high)};
  Soundness result{ranks.any(!std::isfinite(sum))};
  // A start from a file has bounds that the case does not show.
  for (std::size_t i = 0; i < ranges.size() && !result.has_blown_up && knows_bounds && problem.initial_file.empty();
       ++i) {
    const Scalar& scalar = problem.scalars[i];
    if (scalar.source.uses_flow()) continue;
    const auto [given, gain] =
        sample_scalar(problem, scalar, snapshot.clock.time, rough_areas(problem, snapshot.solid.get()));
    const Interval bounds{given.low + gain.low * snapshot.clock.time, given.high + gain.high * snapshot.clock.time};
    const double range = std::max(bounds.high - bounds.low, 1e-2 * std::abs(bounds.high));
    const double excess = std::max(bounds.low - ranges[i].low, ranges[i].high - bounds.high);
    // A source's bound may lie far beyond any value, so the values' own spread judges too.
    if (!(excess > notable * std::min(range, std::max(ranges[i].high - ranges[i].low, notable * range))) || range == 0)
      continue;
    result.has_blown_up |= excess > blown_up * range;
    result.warnings.push_back(
        fmt::format("warning: {} has left its bounds of [{:.4g}, {:.4g}], and spans [{:.4g}, {:.4g}] at t = {:g}; {}",
                    scalar.name, bounds.low, bounds.high, ranges[i].low, ranges[i].high, snapshot.clock.time,
                    scalar.bounded ? "shorten the step" : "give it `scheme: bounded`, or refine the grid"));
  }
  if (!result.has_blown_up)
    std::ranges::copy(wall_warnings(problem, snapshot, ranks), std::back_inserter(result.warnings));
  return result;
}

std::string explain_divergence(const Case& setup, const Snapshot& snapshot) {
  const Grid& grid = setup.problem.grid;
  const ClockState& clock = snapshot.clock;
  Worst flow;
  Worst scalar;
  for_each_index(grid.cells(), [&](Int3 at) {
    for (int c = 0; c < grid.dimensions(); ++c)
      flow.consider(component_names[c], at, snapshot.velocity[c](at), grid.axes[c].width(at[c]));
    for (std::size_t i = 0; i < snapshot.scalars.size(); ++i)
      scalar.consider(setup.problem.scalars[i].name.c_str(), at, snapshot.scalars[i](at), 1);
  });

  const bool is_sound = std::isfinite(flow.size) && !clock.has_run_away();
  const bool has_stalled = is_sound && setup.time.dt == 0 && clock.has_stalled(setup.time.cfl);
  const bool in_scalar = is_sound && !has_stalled && !snapshot.scalars.empty();
  const Worst& worst = in_scalar ? scalar : flow;
  std::string advice = "Lower time.cfl, refine the grid there, or check the boundary values and the forcing.";
  if (in_scalar) advice = "Check its source and boundary values, lower time.cfl, or give it `scheme: bounded`.";
  if (setup.time.dt > 0) advice = "Lower time.dt, or remove it to let the step adapt.";
  if (has_stalled) {
    advice = fmt::format(
        "The step keeps shrinking, and is down to {:.3g}. Check that the forcing and the boundary "
        "values stay bounded; to follow such a flow further, fix time.dt.",
        clock.last_dt);
  }
  return fmt::format("the solution diverged at step {}, t = {:g}: {} is {:.3g} in cell ({}) at {}. {}", clock.step,
                     clock.time, worst.name, worst.value,
                     fmt::join(worst.cell.begin(), worst.cell.begin() + grid.dimensions(), ", "),
                     to_text(grid.centre(worst.cell), grid.dimensions()), advice);
}

}  // namespace millrace
