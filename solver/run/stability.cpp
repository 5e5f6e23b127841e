#include "solver/run/stability.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "solver/error.hpp"
#include "solver/flow/simulation.hpp"

namespace millrace {
namespace {

template <class Value>
std::string tuple_text(const std::array<Value, 3>& values, int count, const char* format = "({:g})") {
  return fmt::format(fmt::runtime(format), fmt::join(values.begin(), values.begin() + count, ", "));
}

}  // namespace

double sample_initial_speed(const Problem& problem) {
  constexpr int most_samples = 64;
  const Grid& grid = problem.grid;
  const Int3 cells = grid.cells();
  Int3 samples{};
  for (int d = 0; d < 3; ++d) samples[d] = std::min(cells[d], most_samples);
  double largest = 0;
  for_each_index(samples, [&](Int3 sample) {
    Int3 at{};
    for (int d = 0; d < 3; ++d) at[d] = sample[d] * (cells[d] - 1) / std::max(1, samples[d] - 1);
    double speed = 0;
    for (int c = 0; c < grid.dimensions(); ++c) {
      if (at[c] == cells[c] - 1 && !problem.is_periodic(c)) continue;
      std::array<double, 3> point = grid.centre(at);
      point[c] = grid.axes[c].faces()[at[c] + 1];
      const double value = problem.initial_velocity[c](point);
      if (!std::isfinite(value)) {
        throw InputError(fmt::format("initial.velocity: {} is not finite at {}", component_names[c],
                                     tuple_text(point, grid.dimensions())));
      }
      speed += std::abs(value) / grid.axes[c].width(at[c]);
    }
    largest = std::max(largest, speed);
  });
  return largest;
}

double stability_limit(const Case& setup, double speed) {
  const StepLimits limits = step_limits(setup);
  speed = std::max(speed, limits.boundary_speed);
  return std::min(limits.diffusion, speed > 0 ? stable_courant / speed : never);
}

std::string stability_warning(const Case& setup, double speed) {
  if (setup.time.cfl > stable_courant) {
    return fmt::format("warning: time.cfl = {:g} is above the stability limit of {:.3g}", setup.time.cfl,
                       stable_courant);
  }
  const double limit = stability_limit(setup, speed);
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
                     snapshot.velocity[component](place), tuple_text(place, grid.dimensions(), "({})"),
                     tuple_text(grid.centre(place), grid.dimensions()),
                     setup.time.dt > 0 ? "Lower time.dt, or remove it to let the step adapt."
                                       : "Lower time.cfl, refine the grid there, or check the boundary values.");
}

}  // namespace millrace
