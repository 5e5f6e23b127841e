#include "solver/run/machine.hpp"

#include <fmt/format.h>

#include "solver/error.hpp"

namespace millrace {

std::string Machine::launch_name() const {
  if (!device->traits().gpu) return "cpu";
  return launch.graph ? "graph" : "stream";
}

std::string Machine::description() const {
  if (!device->traits().gpu) return fmt::format("the CPU ({})", device->traits().name);
  return fmt::format("the {} ({}{})", device->traits().name, launch_name(), launch.pdl ? " + PDL" : "");
}

Machine open_machine(const MachineRequest& request, const Case& setup) {
  Machine machine;
  if (request.kind != DeviceKind::cpu) {
    try {
      machine.device = open_gpu(request.gpu_index);
    } catch (const MachineError& error) {
      if (request.kind == DeviceKind::gpu) throw MachineError(fmt::format("no usable GPU: {}", error.what()));
      machine.notes.push_back(fmt::format("no usable GPU ({}): running on the CPU", error.what()));
    }
  }
  if (!machine.device) machine.device = open_cpu(request.threads, setup.problem.grid.cell_count());
  const LaunchChoice choice = choose_launch(request.launch, machine.device->traits());
  machine.launch = choice.mode;
  if (!choice.note.empty()) machine.notes.push_back(choice.note);
  return machine;
}

}  // namespace millrace
