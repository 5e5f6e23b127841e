#include "postprocess/checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "postprocess/compare.hpp"
#include "postprocess/sample.hpp"
#include "solver/case/spelling.hpp"
#include "solver/error.hpp"
#include "solver/io/history_file.hpp"
#include "solver/io/series.hpp"

namespace millrace {
namespace {

std::vector<Verdict> judge(const FieldsCheck& check, Tolerance tolerance, const fs::path& run_folder) {
  const std::string file = check.reference.filename().string();
  const Comparison comparison =
      compare_frames(FrameFile(run_folder / "final.h5"), FrameFile(check.reference), tolerance);
  if (!comparison.grid_mismatch.empty()) return {{"fields against " + file, false, comparison.grid_mismatch}};
  std::vector<Verdict> verdicts;
  verdicts.reserve(comparison.fields.size());
  for (const FieldDifference& field : comparison.fields) {
    verdicts.push_back({fmt::format("{} against {}", field.name, file), field.passed(),
                        field.missing ? "the run has no such field"
                                      : fmt::format("error {:.3g}, allowed {:.3g}", field.largest, field.allowed)});
    if (field.missing) continue;
    verdicts.back().error = field.largest;
    verdicts.back().allowed = field.allowed;
  }
  return verdicts;
}

/// The reference's columns that are not coordinates, each with its place among the `known`.
std::vector<std::pair<int, std::size_t>> value_columns(const Table& table, int dimensions,
                                                       const std::vector<std::string>& known, const fs::path& path) {
  std::vector<std::pair<int, std::size_t>> columns;
  for (int column = 0; column < std::ssize(table.names); ++column) {
    const std::string& name = table.names[column];
    if (name.empty() || std::count(axis_names.begin(), axis_names.begin() + dimensions, lower_case(name)) > 0) continue;
    auto found = std::ranges::find(known, name);
    if (found == known.end()) found = std::ranges::find(known, lower_case(name), lower_case);
    if (found == known.end())
      throw InputError(fmt::format("{}: unknown column '{}'; {}", path.string(), name, suggest(name, known)));
    table.column(column);
    columns.emplace_back(column, found - known.begin());
  }
  if (columns.empty()) {
    throw InputError(
        fmt::format("{} needs a header that names coordinates and any of {}", path.string(), fmt::join(known, ", ")));
  }
  return columns;
}

std::vector<Verdict> judge(const SampleCheck& check, Tolerance tolerance, const fs::path& run_folder) {
  const FrameFile frame(run_folder / "final.h5");
  const int dimensions = frame.grid().dimensions();
  const Sampler sampler(frame);
  const Table table = read_table(check.reference);
  const std::vector<Point> points = table_points(table, dimensions, check.reference);
  std::vector<Verdict> verdicts;
  for (const auto& [column, sampled] : value_columns(table, dimensions, sampler.columns(), check.reference)) {
    Verdict& verdict = verdicts.emplace_back();
    verdict.subject = fmt::format("{} against {}", sampler.columns()[sampled], check.reference.filename().string());
    double worst_excess = -never;
    for (std::size_t i = 0; i < points.size() && !std::isnan(worst_excess); ++i) {
      const double expected = table.rows[i][column];
      const double value = sampler(points[i])[sampled];
      const double error = std::abs(value - expected);
      const double excess = error - tolerance.allowed(expected);
      if (excess <= worst_excess) continue;
      worst_excess = excess;
      verdict = {verdict.subject, false, "", value, expected, error, tolerance.allowed(expected)};
      verdict.detail =
          fmt::format("error {:.3g} at ({:g}), allowed {:.3g}", error,
                      fmt::join(points[i].begin(), points[i].begin() + dimensions, ", "), tolerance.allowed(expected));
    }
    verdict.passed = worst_excess <= 0;
  }
  return verdicts;
}

std::vector<Verdict> judge(const HistoryCheck& check, Tolerance tolerance, const fs::path& run_folder) {
  auto columns = read_history(run_folder / "history.csv", {"time", check.column});
  const std::string subject =
      fmt::format("{} of {}", reduce_names.at(static_cast<std::size_t>(check.reduce)), check.column);
  const auto first = std::ranges::lower_bound(columns[0], check.from) - columns[0].begin();
  const auto times = std::span(columns[0]).subspan(first);
  const auto values = std::span(columns[1]).subspan(first);
  if (values.empty()) return {{subject, false, fmt::format("the window from t = {:g} is empty", check.from)}};
  const double value = reduce_series(check.reduce, times, values);
  const double error = std::abs(value - check.value);
  const double allowed = tolerance.allowed(check.value);
  return {{subject, error <= allowed,
           fmt::format("{:.7g} against {:.7g}: error {:.3g}, allowed {:.3g}", value, check.value, error, allowed),
           value, check.value, error, allowed}};
}

}  // namespace

void require_references(const Case& setup, bool updating) {
  const int dimensions = setup.problem.grid.dimensions();
  for (const Check& check : setup.checks) {
    if (const auto* fields = std::get_if<FieldsCheck>(&check.what); fields != nullptr && !updating) {
      if (!fs::exists(fields->reference)) {
        throw InputError(
            fmt::format("the reference {} does not exist; `verify --update` writes it", fields->reference.string()));
      }
      const FrameFile readable(fields->reference);
    } else if (const auto* sample = std::get_if<SampleCheck>(&check.what)) {
      const Table table = read_table(sample->reference);
      std::vector<std::string> known(component_names.begin(), component_names.begin() + dimensions);
      known.emplace_back("p");
      for (const Scalar& scalar : setup.problem.scalars) known.push_back(scalar.name);
      value_columns(table, dimensions, known, sample->reference);
      table_points(table, dimensions, sample->reference);
    }
  }
}

std::vector<Verdict> judge(const Check& check, const fs::path& run_folder) {
  return std::visit([&](const auto& what) { return judge(what, {check.atol, check.rtol}, run_folder); }, check.what);
}

void update_reference(const FieldsCheck& check, const fs::path& run_folder) {
  const FrameFile result(run_folder / "final.h5");
  make_directories(check.reference.parent_path());
  write_atomically(check.reference, true, [&](const fs::path& temporary) { copy_fields(result, temporary); });
}

}  // namespace millrace
