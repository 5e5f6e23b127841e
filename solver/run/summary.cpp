#include "solver/run/summary.hpp"

#include <nlohmann/json.hpp>

namespace millrace {

const char* status_name(Status status) {
  constexpr auto names = std::to_array({"running", "finished", "steady", "max_steps", "diverged", "stopped"});
  return names.at(static_cast<std::size_t>(status));
}

std::string summary_json(const Case& setup, const Machine& machine, const RunResult& result) {
  const Grid& grid = setup.problem.grid;
  const Int3 cells = grid.cells();
  const nlohmann::ordered_json summary{
      {"name", setup.name},
      {"status", status_name(result.status)},
      {"steps", result.clock.step},
      {"time", result.clock.time},
      {"cells", grid.cell_count()},
      {"grid", std::vector<int>(cells.begin(), cells.begin() + grid.dimensions())},
      {"device", machine.device->traits().gpu ? "gpu" : "cpu"},
      {"device_name", machine.device->traits().name},
      {"launch", machine.launch_name()},
      {"pdl", machine.launch.pdl},
      {"path", result.step_name},
      {"precision", setup.precision == Precision::single_precision ? "single" : "double"},
      {"steps_taken", result.steps_taken},
      {"wall_seconds", result.wall_seconds},
      {"setup_seconds", result.setup_seconds},
      {"stepping_seconds", result.stepping_seconds},
      {"peak_bytes", result.peak_bytes},
      {"version", MILLRACE_VERSION}};
  return summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace millrace
