#include "postprocess/sample.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/commands.hpp"
#include "postprocess/stored_fields.hpp"
#include "solver/error.hpp"

namespace millrace {

int sample_command(const SampleArguments& arguments) {
  if (arguments.points.empty() && arguments.line.empty()) throw InputError("say where to sample: --points or --line");
  const StoredFrame stored(last_state(arguments.file));
  const FrameFile& frame = *stored;
  const int dimensions = frame.grid().dimensions();
  const std::vector<Point> points = arguments.points.empty()
                                        ? line_points(parse_point(arguments.line.at(0), dimensions),
                                                      parse_point(arguments.line.at(1), dimensions), arguments.count)
                                        : table_points(read_table(arguments.points), dimensions, arguments.points);
  const Sampler sampler(frame, arguments.fields);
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
