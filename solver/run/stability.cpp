#include "solver/run/stability.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "solver/case/survey.hpp"
#include "solver/flow/simulation.hpp"

namespace millrace {
double sample_initial_speed(const Case& setup) {
  const Problem& problem = setup.problem;
  if (!is_constant(problem.acceleration))
    survey_field(problem, problem.acceleration, "forcing.acceleration", setup.time.end);
  return survey_field(problem, problem.initial_velocity, "initial.velocity", 0).speed;
}

double stability_limit(const Case& setup, const Solid* solid, double speed) {
  const StepLimits limits = step_limits(setup, solid);
  speed = std::max(speed, limits.boundary_speed);
  return std::min(limits.diffusion, speed > 0 ? stable_courant / speed : never);
}

std::string stability_warning(const Case& setup, const Solid* solid, double speed) {
  if (setup.time.cfl > stable_courant) {
    return fmt::format("warning: time.cfl = {:g} is above the stability limit of {:.3g}", setup.time.cfl,
                       stable_courant);
  }
  const double limit = stability_limit(setup, solid, speed);
  if (setup.time.dt <= limit) return "";
  return fmt::format("warning: time.dt = {:g} is above the stability limit of {:.3g}", setup.time.dt, limit);
}

std::string explain_divergence(const Case& setup, const Snapshot& snapshot) {
  const Grid& grid = setup.problem.grid;
  Int3 place{};
  int component = 0;
  double fastest = -1;
  for_each_index(grid.cells(), [&](Int3 at) {
    for (int c = 0; c < grid.dimensions(); ++c) {
      const double speed = std::abs(snapshot.velocity[c](at)) / grid.axes[c].width(at[c]);
      if (std::isnan(fastest) || speed <= fastest) continue;
      fastest = speed;
      place = at;
      component = c;
    }
  });
  return fmt::format("the solution diverged at step {}, t = {:g}: {} is {:.3g} in cell {} at {}. {}",
                     snapshot.clock.step, snapshot.clock.time, component_names.at(component),
                     snapshot.velocity[component](place),
                     fmt::format("({})", fmt::join(place.begin(), place.begin() + grid.dimensions(), ", ")),
                     to_text(grid.centre(place), grid.dimensions()),
                     setup.time.dt > 0 ? "Lower time.dt, or remove it to let the step adapt."
                                       : "Lower time.cfl, refine the grid there, or check the boundary values.");
}

}  // namespace millrace
