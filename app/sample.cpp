#include "postprocess/sample.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "app/commands.hpp"
#include "solver/error.hpp"

namespace millrace {
namespace {

Point parse_point(const std::string& text, int dimensions) {
  std::vector<double> values;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, ',');) values.push_back(parse_expression(part, {})());
  if (std::ssize(values) != dimensions) {
    throw InputError(
        fmt::format("--line: '{}' needs {} coordinates, as the file is {}D", text, dimensions, dimensions));
  }
  values.resize(3);
  return {values[0], values[1], values[2]};
}

std::vector<Point> line_points(const SampleArguments& arguments, int dimensions) {
  const Point start = parse_point(arguments.line.at(0), dimensions);
  const Point end = parse_point(arguments.line.at(1), dimensions);
  std::vector<Point> points(arguments.count);
  for (int i = 0; i < arguments.count; ++i) {
    const double along_line = static_cast<double>(i) / std::max(1, arguments.count - 1);
    for (int d = 0; d < dimensions; ++d)
      points[i][d] = start[d] == end[d] ? start[d] : std::lerp(start[d], end[d], along_line);
  }
  return points;
}

}  // namespace

int sample_command(const SampleArguments& arguments) {
  if (arguments.points.empty() && arguments.line.empty()) throw InputError("say where to sample: --points or --line");
  const FrameFile frame(arguments.file);
  const int dimensions = frame.grid().dimensions();
  const std::vector<Point> points = arguments.points.empty()
                                        ? line_points(arguments, dimensions)
                                        : table_points(read_table(arguments.points), dimensions, arguments.points);
  const Sampler sampler(frame);
  std::string text = fmt::format("{},{}\n", fmt::join(axis_names.begin(), axis_names.begin() + dimensions, ","),
                                 fmt::join(sampler.columns(), ","));
  for (const Point& point : points) {
    text += fmt::format("{},{}\n", fmt::join(point.begin(), point.begin() + dimensions, ","),
                        fmt::join(sampler(point), ","));
  }
  fmt::print("{}", text);
  return exit_code::success;
}

}  // namespace millrace
