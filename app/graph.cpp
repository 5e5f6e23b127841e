#include <fmt/format.h>

#include "app/commands.hpp"
#include "solver/step/simulation.hpp"

namespace millrace {

int graph_command(const std::string& file, const std::string& program, const CaseOptions& options) {
  const Case setup = load_case(file, options.overrides);
  const auto device = open_dry_device(options.machine.kind != DeviceKind::cpu);
  const LaunchMode launch = options.machine.launch;
  const Simulation simulation(Plan(setup), *device, launch);
  const bool pdl = launch.graph && launch.pdl && options.machine.kind != DeviceKind::cpu;
  const Recording& run = simulation.recording();
  const std::map<std::string, const Program*> programs{{"prepare", &run.prepare}, {"start", &run.start},
                                                       {"resume", &run.resume},   {"loop", &run.loop},
                                                       {"row", &run.row},         {"pressure", &run.pressure}};
  fmt::print("{}", to_dot(*programs.at(program), pdl && program == "loop"));
  return exit_code::success;
}

}  // namespace millrace
