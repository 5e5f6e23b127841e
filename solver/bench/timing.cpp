#include "solver/bench/timing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/error.hpp"
#include "solver/flow/simulation.hpp"
#include "solver/run/run.hpp"

namespace millrace {
namespace {

double median_of_five(const std::function<double()>& measure) {
  std::array<double, 5> values{};
  std::ranges::generate(values, measure);
  std::ranges::sort(values);
  return values[2];
}

}  // namespace

StepTiming time_steps(const Case& setup, const Machine& machine) {
  constexpr double launch_seconds = 0.2;
  Simulation simulation(setup, *machine.device, machine.launch);
  simulation.start();
  const auto seconds_per_step = [&](std::int64_t steps) {
    const Stopwatch stopwatch;
    simulation.advance({never, never, simulation.clock().step + steps});
    if (simulation.status() != Status::running) {
      throw InputError(fmt::format("{} ended ({}) before it was timed", setup.name, status_name(simulation.status())));
    }
    return stopwatch.seconds() / static_cast<double>(steps);
  };

  // Launches hold whole periods of the history, so that its rows are paid for.
  const std::int64_t period = std::min<std::int64_t>(setup.output.history_every, 100);
  const double estimate = seconds_per_step(period);
  const auto periods =
      static_cast<std::int64_t>(std::clamp(launch_seconds / (estimate * static_cast<double>(period)), 1.0, 200.0));
  const auto cells = static_cast<double>(setup.problem.grid.cell_count());
  return {.seconds = median_of_five([&] { return seconds_per_step(periods * period); }),
          .step_name = simulation.recording().step_name,
          .stored_bytes = static_cast<double>(machine.device->allocated_bytes()) / cells,
          .moved_bytes =
              simulation.recording().words_per_step * (setup.precision == Precision::single_precision ? 4.0 : 8.0)};
}

double measure_copy_speed(Device& device) {
  const std::size_t bytes = std::size_t{1} << (device.traits().gpu ? 30 : 28);
  const int threads = device.traits().threads;
  const std::size_t share = bytes / threads;
  auto* first = device.allocate<std::byte>(bytes);
  auto* second = device.allocate<std::byte>(bytes);
  return median_of_five([&] {
    std::swap(first, second);
    const Stopwatch stopwatch;
#pragma omp parallel for num_threads(threads)
    for (int thread = 0; thread < threads; ++thread)
      device.copy(first + thread * share, second + thread * share, share);
    return 2.0 * static_cast<double>(bytes) / stopwatch.seconds();
  });
}

}  // namespace millrace
