#include <fmt/format.h>

#include "app/console.hpp"
#include "solver/flow/simulation.hpp"
#include "solver/run/schedule.hpp"
#include "solver/run/stability.hpp"

namespace millrace {
namespace {

void print_grid(const Problem& problem) {
  constexpr auto kinds = std::to_array({"periodic", "wall", "slip", "inflow", "outflow", "pressure"});
  const auto kind = [&](int axis, bool high) {
    return kinds.at(static_cast<std::size_t>(problem.faces[face_of(axis, high)].kind));
  };
  fmt::print("grid        {} = {} cells\n", problem.grid.shape(), problem.grid.cell_count());
  for (int d = 0; d < problem.grid.dimensions(); ++d) {
    const Axis& axis = problem.grid.axes[d];
    fmt::print("  {}         [{:g}, {:g}], {} cells of {:.4g}{}; {} to {}\n", axis_names[d], axis.low(), axis.high(),
               axis.cells(), axis.smallest_width(),
               axis.is_even() ? "" : fmt::format(" to {:.4g}", axis.largest_width()), kind(d, false), kind(d, true));
  }
}

void print_steps(const Case& setup, double initial_speed) {
  const StepLimits limits = step_limits(setup);
  const TimeSettings& time = setup.time;
  const double speed = std::max(initial_speed, limits.boundary_speed);
  const double advection = speed > 0 ? (time.dt > 0 ? stable_courant : time.cfl) / speed : never;
  const auto limit = [](double dt) { return dt == never ? "none" : fmt::format("dt <= {:.4g}", dt); };
  fmt::print("step limits advection: {}; diffusion: {}\n", limit(advection), limit(limits.diffusion));
  const double dt = time.dt > 0 ? time.dt : std::min(advection, limits.diffusion);
  const double steps = std::min(std::ceil(time.end / dt - 1e-6),
                                time.max_steps == no_step ? never : static_cast<double>(time.max_steps));
  fmt::print("steps       {}{}\n",
             time.dt > 0 ? fmt::format("fixed at {:g}", dt) : fmt::format("adaptive at cfl {:g}", time.cfl),
             std::isfinite(steps) && dt != never ? fmt::format(", about {:.0f} to the end", std::abs(steps)) : "");
}

void print_memory(const Case& setup) {
  for (const bool gpu : {true, false}) {
    const auto device = open_dry_device(gpu);
    if (device->traits().gpu != gpu) continue;
    const Simulation simulation(setup, *device, {});
    const std::size_t bytes = device->allocated_bytes() + (gpu ? 0 : simulation.snapshot_bytes());
    fmt::print("memory      {} on {} ({} bytes, {} step){}\n", format_bytes(static_cast<double>(bytes)),
               gpu ? "a GPU" : "the CPU", bytes, simulation.recording().step_name,
               gpu ? ", and " + format_bytes(static_cast<double>(simulation.snapshot_bytes())) + " on the host" : "");
  }
}

void print_disk(const Case& setup) {
  const std::optional<double> frames = Schedule(setup).frame_count();
  const int checkpoints = setup.output.checkpoints.keep + 1;
  const double total = frames.value_or(0) * frame_bytes(setup) + checkpoints * checkpoint_bytes(setup);
  fmt::print("disk        {} {} in {}: {} frames of {}, and up to {} checkpoints of {}\n", frames ? "up to" : "over",
             format_bytes(total), setup.output.directory.string(),
             frames ? fmt::format("{:.0f}", *frames) : "any number of", format_bytes(frame_bytes(setup)), checkpoints,
             format_bytes(checkpoint_bytes(setup)));
}

}  // namespace

int check_command(const std::string& file, const CaseOptions& options) {
  const Case setup = load_case(file, options.overrides);
  const double speed = sample_initial_speed(setup.problem);
  fmt::print("case        {} is valid\n", setup.name);
  print_grid(setup.problem);
  print_steps(setup, speed);
  print_memory(setup);
  print_disk(setup);
  if (const std::string warning = stability_warning(setup, speed); !warning.empty())
    fmt::print(stderr, "{}\n", warning);
  return exit_code::success;
}

}  // namespace millrace
