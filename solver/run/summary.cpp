#include "solver/run/summary.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "solver/io/history_file.hpp"
#include "solver/io/series.hpp"

namespace millrace {
namespace {

using Json = nlohmann::ordered_json;
using Series = std::map<std::string, std::vector<double>>;

/// `body` may be a total.
template <class Loaded>
Json body_summary(const Loaded& body, const Problem& problem, const Series& history, bool is_steady) {
  const int dimensions = problem.grid.dimensions();
  const std::vector<double>& times = history.at("time");
  std::vector<std::vector<double>> forces;
  forces.reserve(dimensions);
  for (int d = 0; d < dimensions; ++d) forces.push_back(history.at(body.name + ".f" + axis_names[d]));
  const std::size_t first = is_steady ? times.size() - 1 : settled_from(times, forces);
  const auto statistics = [&](const std::vector<double>& values) {
    return find_statistics(std::span(times).subspan(first), std::span(values).subspan(first));
  };

  // The force that swings most gives the frequency.
  const Statistics liveliest =
      statistics(*std::ranges::max_element(forces, {}, [&](const auto& force) { return statistics(force).spread; }));
  Json summary{{"settled_from", times[first]}, {"frequency", liveliest.frequency}};
  if (body.reference) summary["strouhal"] = liveliest.frequency * body.reference->length / body.reference->velocity;
  for (const LoadColumn& column : load_columns(body.reference, dimensions, problem.density)) {
    const Statistics found = statistics(history.at(body.name + "." + column.name));
    summary[column.name] = {{"mean", found.mean},
                            {"spread", found.spread},
                            {"min", found.min},
                            {"max", found.max},
                            {"frequency", found.frequency}};
  }
  return summary;
}

/// Reads the history in up to eight passes, and only its end, so that a long run needs little memory for it.
template <class Loaded>
Json body_summaries(const std::vector<Loaded>& all, const Problem& problem, const fs::path& history, bool is_steady) {
  constexpr std::size_t most_rows = 1 << 15;
  constexpr std::size_t most_passes = 8;
  Json summaries;
  for (std::span<const Loaded> rest = all; !rest.empty();) {
    const auto bodies = rest.first(std::min(rest.size(), divide_up(all.size(), most_passes)));
    rest = rest.subspan(bodies.size());
    std::vector<std::string> names{"time"};
    for (const Loaded& body : bodies) {
      for (const LoadColumn& column : load_columns(body.reference, problem.grid.dimensions(), problem.density))
        names.push_back(body.name + "." + column.name);
    }
    std::vector<std::vector<double>> columns = read_history(history, names, most_rows);
    Series series;
    for (std::size_t i = 0; i < names.size(); ++i) series[names[i]] = std::move(columns[i]);
    for (const Loaded& body : bodies) {
      if (!series["time"].empty()) summaries[body.name] = body_summary(body, problem, series, is_steady);
    }
  }
  return summaries;
}

}  // namespace

const char* status_name(Status status) {
  constexpr auto names = std::to_array({"running", "finished", "steady", "max_steps", "diverged", "stopped"});
  return names.at(static_cast<std::size_t>(status));
}

StoredSummary read_summary(const fs::path& file) {
  try {
    const Json stored = Json::parse(std::ifstream(file));
    return {stored.at("status"), stored.at("steps"), stored.value("warnings", std::vector<std::string>())};
  } catch (const Json::exception&) {
    return {};
  }
}

std::string summary_json(const Case& setup, const Machine& machine, const RunResult& result, const fs::path& history) {
  const Grid& grid = setup.problem.grid;
  const Int3 cells = grid.cells();
  Json summary{{"name", setup.name},
               {"status", status_name(result.status)},
               {"warnings", result.warnings},
               {"steps", result.clock.step},
               {"time", result.clock.time},
               {"cells", grid.cell_count()},
               {"grid", std::vector<int>(cells.begin(), cells.begin() + grid.dimensions())},
               {"device", machine.device->traits().gpu ? "gpu" : "cpu"},
               {"device_name", machine.device->traits().name},
               {"ranks", machine.device->rank_count()},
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
  if (machine.device->rank_count() > 1 && result.steps_taken > 0) {
    summary["sent_bytes_per_step"] =
        static_cast<double>(result.traffic.bytes) / static_cast<double>(result.steps_taken);
    summary["exchanges_per_step"] =
        static_cast<double>(result.traffic.exchanges) / static_cast<double>(result.steps_taken);
  }
  if (!setup.problem.bodies.empty()) {
    summary["unconverged_solves"] = result.unconverged_solves;
    summary["bodies"] = body_summaries(setup.problem.bodies, setup.problem, history, result.status == Status::steady);
  }
  if (!setup.output.totals.empty()) {
    summary["totals"] = body_summaries(setup.output.totals, setup.problem, history, result.status == Status::steady);
  }
  return summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace millrace
