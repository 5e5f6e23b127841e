#include "solver/run/machine.hpp"

#include <fmt/format.h>

#include <charconv>

#include "solver/error.hpp"

namespace millrace {

void parse_device(const std::string& text, MachineRequest& request) {
  if (text == "auto" || text == "cpu") {
    request.kind = text == "cpu" ? DeviceKind::cpu : DeviceKind::automatic;
    return;
  }
  request.kind = DeviceKind::gpu;
  if (text == "gpu") return;
  const char* end = text.data() + text.size();
  const bool numbered = text.starts_with("gpu:") && text.size() > 4 && text.size() < 10 &&
                        std::from_chars(text.data() + 4, end, request.gpu_index).ptr == end;
  if (!numbered || request.gpu_index < 0)
    throw InputError("--device: expected auto, gpu, gpu:N or cpu, found '" + text + "'");
}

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
      machine.device = open_gpu(request.gpu_index, request.is_shared);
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
