#include "solver/run/stability.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace millrace {
namespace {

/// The first value that is no number, or else the largest.
struct Extreme {
  const char* name = "";
  Int3 cell{};
  double value = 0;
  double size = -1;

  void consider(const char* field, Int3 at, double entry, double unit) {
    if (!std::isnan(size) && !(std::abs(entry) / unit <= size)) *this = {field, at, entry, std::abs(entry) / unit};
  }
};

}  // namespace

std::string stability_warning(const Plan& plan, double cfl_rate) {
  const Case& setup = plan.setup;
  if (setup.time.cfl > stable_courant) {
    return fmt::format("warning: time.cfl = {:g} is above the stability limit of {:.3g}", setup.time.cfl,
                       stable_courant);
  }
  cfl_rate = std::max(cfl_rate, plan.limits.boundary_cfl_rate);
  const double limit = std::min(plan.limits.diffusion, cfl_rate > 0 ? stable_courant / cfl_rate : never);
  if (setup.time.dt <= limit) return "";
  return fmt::format("warning: time.dt = {:g} is above the stability limit of {:.3g}", setup.time.dt, limit);
}

bool is_finite(const Case& setup, const Snapshot& snapshot) {
  const Grid& grid = setup.problem.grid;
  double sum = 0;
  for_each_index(grid.cells(), [&](Int3 at) {
    for (int c = 0; c < grid.dimensions(); ++c) sum += snapshot.velocity[c](at);
    for (const HostField& scalar : snapshot.scalars) sum += scalar(at);
  });
  return std::isfinite(sum);
}

std::string explain_divergence(const Case& setup, const Snapshot& snapshot) {
  const Grid& grid = setup.problem.grid;
  const ClockState& clock = snapshot.clock;
  Extreme flow;
  Extreme scalar;
  for_each_index(grid.cells(), [&](Int3 at) {
    for (int c = 0; c < grid.dimensions(); ++c)
      flow.consider(component_names[c], at, snapshot.velocity[c](at), grid.axes[c].width(at[c]));
    for (std::size_t i = 0; i < snapshot.scalars.size(); ++i)
      scalar.consider(setup.problem.scalars[i].name.c_str(), at, snapshot.scalars[i](at), 1);
  });

  const bool is_sound = std::isfinite(flow.size) && !clock.has_run_away();
  const bool has_stalled = is_sound && setup.time.dt == 0 && clock.has_stalled(setup.time.cfl);
  const bool in_scalar = is_sound && !has_stalled && !snapshot.scalars.empty();
  const Extreme& worst = in_scalar ? scalar : flow;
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
