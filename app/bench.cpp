#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "solver/bench/rows.hpp"
#include "solver/bench/timing.hpp"
#include "solver/error.hpp"

namespace millrace {
namespace {

using Json = nlohmann::ordered_json;

bool is_named(const BenchRow& row, const BenchArguments& arguments) {
  return std::ranges::any_of(arguments.only,
                             [&](const std::string& part) { return (row.name + "$").find(part) != std::string::npos; });
}

struct BenchCase {
  Case setup;
  int ranks;
};

/// A CPU would take minutes over the largest rows and those with bodies, so it gets them only by name.
std::vector<BenchCase> chosen_cases(const BenchArguments& arguments, const Overrides& overrides, bool gpu) {
  constexpr std::size_t most_cpu_cells = 3000000;
  std::vector<BenchCase> cases;
  for (const BenchRow& row : arguments.scan ? scan_rows() : table_rows()) {
    if (!arguments.only.empty() && !is_named(row, arguments)) continue;
    Case setup = parse_case(row.yaml, row.name + ".yaml", overrides);
    const bool by_default = gpu || (setup.problem.grid.cell_count() <= most_cpu_cells && setup.problem.bodies.empty());
    if (by_default || !arguments.only.empty()) cases.push_back({std::move(setup), row.ranks});
  }

  return cases;
}

/// `modes` ends with the one that the other columns describe.
Json time_row(const BenchCase& chosen, MachineRequest request, const std::vector<LaunchMode>& modes,
              double copy_speed) {
  const auto& [setup, ranks] = chosen;
  Json by_launch;
  StepTiming timing;
  for (const LaunchMode mode : modes) {
    request.launch = mode;
    const Machine machine = open_machine(request, setup);
    timing = time_steps(setup, machine, ranks);
    by_launch[machine.launch_name() + (machine.launch.pdl ? "_pdl" : "")] = 1e6 * timing.seconds;
  }
  const Grid& grid = setup.problem.grid;
  const Int3 extent = grid.cells();
  const auto cells = static_cast<double>(grid.cell_count()) / ranks;
  const double floor = timing.moved_bytes * cells / copy_speed;
  Json row{{"name", setup.name},
           {"grid", std::vector<int>(extent.begin(), extent.begin() + grid.dimensions())},
           {"precision", setup.precision == Precision::single_precision ? "single" : "double"},
           {"path", timing.step_name},
           {"us_per_step", 1e6 * timing.seconds},
           {"ns_per_cell_step", 1e9 * timing.seconds / cells},
           {"bytes_per_cell", timing.stored_bytes},
           {"bytes_moved_per_cell_step", timing.moved_bytes},
           {"floor_us", 1e6 * floor},
           {"share_of_copy_speed", floor / timing.seconds},
           {"us_by_launch", by_launch}};
  if (timing.steps == 0) return row;
  Case empty = setup;
  for (Scalar& scalar : empty.problem.scalars) {
    const auto first = scalar.conditions.begin() + face_count;
    scalar.conditions.erase(first, first + std::ssize(setup.problem.bodies));
  }
  empty.problem.bodies.clear();
  empty.time.end = never;
  empty.time.max_steps = no_step;
  row.update({{"times_empty_box", timing.seconds / time_steps(empty, open_machine(request, empty)).seconds},
              {"steps", timing.steps},
              {"seconds", timing.seconds * static_cast<double>(timing.steps)},
              {"mean_iterations", timing.mean_iterations},
              {"most_iterations", timing.most_iterations}});
  return row;
}

void print_row(const Json& row) {
  const auto number = [&](const char* key) { return row[key].get<double>(); };
  const auto launch = [&](const char* key) {
    return row["us_by_launch"].contains(key) ? fmt::format("{:.1f}", row["us_by_launch"][key].get<double>()) : "-";
  };
  fmt::print("{:<36} {:<18} {:>9.1f} {:>8.3f} {:>7.0f} {:>9.1f} {:>5.0f}% {:>9} {:>9} {:>9}\n",
             row["name"].get<std::string>(), row["path"].get<std::string>(), number("us_per_step"),
             number("ns_per_cell_step"), number("bytes_per_cell"), number("floor_us"),
             100 * number("share_of_copy_speed"), launch("stream"), launch("graph"), launch("graph_pdl"));
  if (row.contains("steps")) {
    fmt::print(
        "  {:.2f} times the empty box; {:.0f} steps in {:.2f} s; solves in a step's worst stage: {:.1f} on average, "
        "{:.0f} at most\n",
        number("times_empty_box"), number("steps"), number("seconds"), number("mean_iterations"),
        number("most_iterations"));
  }
  std::fflush(stdout);
}

Json time_and_print_sweep(const SweepRow& row, const CaseOptions& options, bool also_in_turn) {
  const auto [result, seconds] = time_sweep(row, options.overrides, options.machine, 0);
  const double each = 1e6 * seconds / static_cast<double>(result.steps_taken);
  Json json{{"name", row.base.name},       {"members", result.finished},
            {"places", result.places},     {"graphs_instantiated", result.instantiations},
            {"steps", result.steps_taken}, {"seconds", seconds},
            {"us_per_member_step", each}};
  fmt::print(
      "{:<36} {:.2f} a member-step, set-up and files included: {} steps in {:.2f} s, {} members at a time, {} graphs\n",
      row.base.name, each, result.steps_taken, seconds, result.places, result.instantiations);
  if (also_in_turn) {
    const double in_turn = time_sweep(row, options.overrides, options.machine, 1).seconds;
    json.update({{"seconds_one_after_another", in_turn}, {"speed_up", in_turn / seconds}});
    fmt::print("  one after another they take {:.2f} s: {:.1f} times as long\n", in_turn, in_turn / seconds);
  }
  std::fflush(stdout);
  return json;
}

}  // namespace

int bench_command(const BenchArguments& arguments, const CaseOptions& options) {
  widen_gpu_queues();
  Machine machine = open_machine(options.machine, chosen_cases({.scan = true}, {}, true).front().setup);
  for (const std::string& note : machine.notes) fmt::print(stderr, "{}\n", note);
  const DeviceTraits traits = machine.device->traits();
  const std::vector<BenchCase> cases = chosen_cases(arguments, options.overrides, traits.gpu);
  std::vector<SweepRow> sweeps = sweep_rows();
  std::erase_if(sweeps, [&](const SweepRow& row) {
    return arguments.scan || !(arguments.only.empty() ? traits.gpu : is_named(row.base, arguments));
  });
  if (cases.empty() && sweeps.empty()) throw InputError("--only matches no row");
  const double copy_speed = measure_copy_speed(*machine.device);
  machine.device.reset();

  std::vector<LaunchMode> modes;
  if (!arguments.one_launch && machine.launch.graph) modes.push_back({.graph = false, .pdl = false});
  if (!arguments.one_launch && machine.launch.pdl) modes.push_back({.graph = true, .pdl = false});
  modes.push_back(machine.launch);

  const std::string device = traits.gpu ? traits.name : "CPU, " + traits.name;
  fmt::print("{}: copies {:.0f} GB/s. Times are microseconds a step; the floor is the step's traffic at that speed.\n",
             device, copy_speed / 1e9);
  fmt::print("{:<36} {:<18} {:>9} {:>8} {:>7} {:>9} {:>6} {:>9} {:>9} {:>9}\n", "case", "path", "step", "ns/cell",
             "B/cell", "floor", "share", "stream", "graph", "graph+PDL");
  Json report{{"version", MILLRACE_VERSION},
              {"device", device},
              {"copy_bytes_per_second", copy_speed},
              {"rows", Json::array()}};
  for (const BenchCase& chosen : cases) {
    report["rows"].push_back(time_row(chosen, options.machine, modes, copy_speed));
    print_row(report["rows"].back());
    if (!arguments.json.empty()) write_text(arguments.json, report.dump(2) + "\n");
  }
  for (const SweepRow& row : sweeps) {
    report["sweeps"].push_back(time_and_print_sweep(row, options, !arguments.one_launch));
    if (!arguments.json.empty()) write_text(arguments.json, report.dump(2) + "\n");
  }
  return exit_code::success;
}

}  // namespace millrace
