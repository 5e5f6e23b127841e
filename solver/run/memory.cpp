#include "solver/run/memory.hpp"

#include <fmt/format.h>

#include "kernels/terms/particle.hpp"
#include "solver/error.hpp"
#include "solver/run/schedule.hpp"
#include "solver/runtime/host_memory.hpp"
#include "solver/step/simulation.hpp"

namespace millrace {
namespace {

constexpr double most_field_values = 1U << 31;

/// With ghosts, and with as much padding as rows of that many values need.
double field_values(const Grid& grid, int padding) {
  double values = 1;
  for (const Axis& axis : grid.axes) values *= axis.cells() + 2;
  return values * (1 + padding / (std::ranges::min(grid.axes, {}, &Axis::cells).cells() + 2.0));
}

double value_bytes(const Case& setup) { return setup.precision == Precision::single_precision ? 4 : 8; }

double particle_bytes(const Problem& problem) {
  double count = 0;
  for (const Cloud& cloud : problem.clouds) count += cloud.count;
  return count * sizeof(Particle);
}

void require(const Case& setup, const char* place, double needed, bool is_least, std::size_t available) {
  if (needed <= static_cast<double>(available)) return;
  throw MachineError(fmt::format(
      "out of memory: {} cells need {}{:.0f} bytes ({}) on the {}, and {} bytes ({}) are available; use fewer cells{}",
      setup.problem.grid.shape(), is_least ? "at least " : "", needed, format_bytes(needed), place, available,
      format_bytes(static_cast<double>(available)),
      setup.precision == Precision::single_precision ? "" : ", or solver.precision: single"));
}

MemoryNeed least_memory(const Case& setup, int ranks) {
  const double field = field_values(setup.problem.grid, 0) * value_bytes(setup) / ranks;
  const int dimensions = setup.problem.grid.dimensions();
  const auto scalars = static_cast<double>(setup.problem.scalars.size());
  return {(3 * dimensions + 1 + 4 * scalars) * field, (dimensions + 1 + scalars) * field, "", "",
          dimensions + static_cast<int>(scalars)};
}

}  // namespace

MemoryNeed most_memory(const Case& setup) {
  constexpr double tables = 16e6;
  constexpr int longest_padding = 32;
  const Problem& problem = setup.problem;
  const auto scalars = static_cast<double>(problem.scalars.size());
  const double values = field_values(problem.grid, longest_padding);
  const double averages = setup.output.averages ? 8 * (22 + 10 * scalars) * values : 0;
  double arrays = (58 + 13 * scalars) * values * value_bytes(setup) + averages + tables;
  arrays += 40 * static_cast<double>(setup.output.spectra.size()) * values + 2 * particle_bytes(problem);
  for (const Axis& axis : problem.grid.axes)
    arrays += 16 * (4 + scalars) * std::pow(axis.cells(), 2);  // dense products
  return {arrays, (10 + 2 * scalars) * values * value_bytes(setup) + averages + 4 * particle_bytes(problem), ""};
}

MemoryNeed count_memory(const Plan& plan, bool gpu, const Ranks& ranks) {
  const Case& setup = plan.setup;
  if (field_values(setup.problem.grid, 0) / ranks.count >= most_field_values) return least_memory(setup, ranks.count);
  const auto device = open_dry_device(gpu);
  device->join(ranks, nullptr);
  const Simulation simulation(plan, *device, {});
  const double writing =
      static_cast<double>(simulation.snapshot_bytes() + simulation.average_bytes() + simulation.frame_bytes()) +
      3 * particle_bytes(setup.problem) + (setup.output.frames.format == FrameFormat::vtk ? frame_bytes(setup) : 0);
  const double inverting = 2 * sizeof(double) * std::pow(plan.pressure.patch_count, 2);  // a capacitance matrix
  return {static_cast<double>(device->allocated_bytes()), std::max(writing, inverting),
          simulation.recording().step_name, simulation.recording().why_unfused,
          static_cast<int>(simulation.recording().state.fields.size())};
}

double program_bytes() {
  constexpr double writing = 10e6;  // HDF5's code and buffers
  return static_cast<double>(resident_bytes()) + writing;
}

void require_room(const Plan& plan, const Device& device) {
  const Case& setup = plan.setup;
  const MemoryNeed most = most_memory(setup);
  if (device.rank_count() == 1 && plan.walls == nullptr &&
      most.arrays + most.staging < static_cast<double>(device.available_bytes()) &&
      most.staging < static_cast<double>(available_host_bytes()))
    return;  // counting takes as long as laying the bodies out

  require_room(setup, count_memory(plan, device.traits().gpu, device.ranks()), device);
}

void require_room(const Case& setup, const MemoryNeed& need, const Device& device) {
  const bool gpu = device.traits().gpu;
  if (gpu) require(setup, "GPU", need.arrays, need.step_name.empty(), device.available_bytes());
  require(setup, "host", device.ranks().local_count * (need.staging + (gpu ? 0 : need.arrays)), need.step_name.empty(),
          available_host_bytes());
}

void require_room_for_bodies(const Case& setup, int ranks) {
  constexpr double flags = 4;  // bytes a cell, for the tables that are filled on the host
  if (!setup.problem.bodies.empty())
    require(setup, "host", flags * field_values(setup.problem.grid, 0) / ranks, true, available_host_bytes());
}

void require_supported_size(const Case& setup, int ranks) {
  if (field_values(setup.problem.grid, 0) / ranks < most_field_values) return;
  throw InputError(fmt::format(
      "domain: {} cells put over 2^31 values in one field, which is more than one device takes; use more ranks",
      setup.problem.grid.shape()));
}

std::string format_bytes(double bytes) {
  constexpr auto units = std::to_array({"B", "kB", "MB", "GB", "TB"});
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

}  // namespace millrace
