#include "solver/bench/timing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "solver/bench/lone_rank.hpp"
#include "solver/error.hpp"
#include "solver/io/stored_start.hpp"
#include "solver/run/run.hpp"
#include "solver/run/start.hpp"
#include "solver/step/simulation.hpp"

namespace millrace {
namespace {

double median_of_five(const std::function<double()>& measure) {
  std::array<double, 5> values{};
  std::ranges::generate(values, measure);
  std::ranges::sort(values);
  return values[2];
}

double time_some_steps(const Case& setup, Simulation& simulation) {
  constexpr double launch_seconds = 0.2;
  const auto seconds_per_step = [&](std::int64_t steps) {
    const Stopwatch stopwatch;
    simulation.advance({never, never, simulation.clock().step + steps});
    if (simulation.status() != Status::running) {
      throw InputError(fmt::format("{} ended ({}) before it was timed", setup.name, status_name(simulation.status())));
    }
    return stopwatch.seconds() / static_cast<double>(steps);
  };

  // Launches hold whole periods of the history and the averages, so that these are paid for.
  const std::int64_t between_samples = setup.output.averages ? setup.output.averages->every_steps : 1;
  const std::int64_t period = std::min<std::int64_t>(std::lcm(setup.output.history_every, between_samples), 100);
  const double estimate = seconds_per_step(period);
  const auto periods =
      static_cast<std::int64_t>(std::clamp(launch_seconds / (estimate * static_cast<double>(period)), 1.0, 200.0));
  return median_of_five([&] { return seconds_per_step(periods * period); });
}

void time_whole_run(const Case& setup, Simulation& simulation, StepTiming& timing) {
  const Stopwatch stopwatch;
  double rows = 0;
  while (simulation.status() == Status::running) {
    for (const History& row : simulation.advance({never, never, no_step})) {
      const double iterations = row["pressure_iterations"];
      timing.mean_iterations += (iterations - timing.mean_iterations) / ++rows;
      timing.most_iterations = std::max(timing.most_iterations, iterations);
    }
  }
  timing.steps = simulation.clock().step;
  timing.seconds = stopwatch.seconds() / static_cast<double>(timing.steps);
  if (simulation.status() == Status::diverged || timing.steps == 0)
    throw InputError(setup.name + " ended before it was timed");
}

}  // namespace

StepTiming time_steps(const Case& setup, const Machine& machine, int ranks) {
  Ranks others;
  others.rank = 1;
  others.count = ranks;
  if (ranks > 1) machine.device->join(others, std::make_unique<LoneLink>(*machine.device));
  Simulation simulation(plan_start(setup), *machine.device, machine.launch);
  std::optional<Snapshot> stored;
  if (!setup.problem.initial_file.empty())
    read_stored_start(setup.problem, stored.emplace(simulation.allocate_snapshot()));
  simulation.start(stored ? &*stored : nullptr);
  StepTiming timing{.step_name = simulation.recording().step_name,
                    .stored_bytes = static_cast<double>(ranks * machine.device->allocated_bytes()) /
                                    static_cast<double>(setup.problem.grid.cell_count()),
                    .moved_bytes = simulation.recording().words_per_step *
                                   (setup.precision == Precision::single_precision ? 4.0 : 8.0)};
  if (setup.problem.bodies.empty()) {
    timing.seconds = time_some_steps(setup, simulation);
  } else {
    time_whole_run(setup, simulation, timing);
  }
  if (ranks > 1) machine.device->join(single_rank(), nullptr);
  return timing;
}

SweepTiming time_sweep(const SweepRow& row, Overrides overrides, const MachineRequest& request, int places) {
  const ScratchFolder scratch;
  overrides.output_directory = scratch.path();
  const Stopwatch stopwatch;
  const Members members(row.base.yaml, row.base.name + ".yaml", overrides, {row.varied}, {});
  const SweepResult result = run_sweep(members, {.run = {.machine = request}, .places = places});
  if (result.finished < members.size()) throw InputError(row.base.name + " ended before it was timed");
  return {result, stopwatch.seconds()};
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
