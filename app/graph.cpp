#include <fmt/format.h>

#include "app/commands.hpp"
#include "solver/flow/simulation.hpp"

namespace millrace {

int graph_command(const std::string& file, const CaseOptions& options) {
  const Case setup = load_case(file, options.overrides);
  const auto device = open_dry_device(options.machine.kind != DeviceKind::cpu);
  const LaunchMode launch = options.machine.launch;
  const Simulation simulation(setup, *device, launch);
  const bool pdl = launch.graph && launch.pdl && options.machine.kind != DeviceKind::cpu;
  fmt::print("{}", to_dot(simulation.recording().loop, pdl));
  return exit_code::success;
}

}  // namespace millrace
