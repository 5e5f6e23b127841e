#include <numbers>

#include "postprocess/compare.hpp"
#include "postprocess/sample.hpp"
#include "solver/io/series.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

Grid stretched_grid(int cells) {
  return {{tanh_axis({0, 1}, cells, 1, Toward::min), uniform_axis({-1, 1}, cells + 1)}};
}

/// A file as another program would write it: only the format, the grid and one field.
fs::path foreign_file(const fs::path& path, const Grid& grid, const std::string& name, const std::string& expression) {
  const Expression value = parse_expression(expression, {}, "xy");
  Hdf5File file(path, Hdf5File::Mode::create);
  file.set_attribute("/", "format", std::string("millrace"));
  file.write("/grid/x", grid.axes[0].faces());
  file.write("/grid/y", grid.axes[1].faces());
  file.write("/fields/" + name, dataset_shape(grid.cells(), 2), false, [&](std::size_t j, std::span<double> row) {
    for (int i = 0; i < grid.axes[0].cells(); ++i) row[i] = value(grid.centre({i, static_cast<int>(j), 0}));
  });
  file.close();
  return path;
}

}  // namespace

TEST_CASE("Comparing scales by the reference's maximum, and finds the worst cell", "[postprocess]") {
  const ScratchFolder scratch;
  const Grid grid = stretched_grid(8);
  const auto compare = [&](const Grid& other, const char* name, const char* expression, Tolerance tolerance) {
    const FrameFile reference(foreign_file(scratch.path() / "b.h5", grid, name, "if(y > 0.5, 10, 1)"));
    return compare_frames(FrameFile(foreign_file(scratch.path() / "a.h5", other, name, expression)), reference,
                          tolerance);
  };
  const char* bump = "if(y > 0.5, 10, 1) + 0.1*(x > 0.9 and abs(y) < 0.1)";
  CHECK(compare(grid, "c", bump, {.rtol = 0.011}).passed());
  CHECK(compare(grid, "c", bump, {.atol = 0.06, .rtol = 0.005}).passed());
  const Comparison failed = compare(grid, "c", bump, {.rtol = 0.009});
  CHECK_FALSE(failed.passed());
  CHECK(failed.fields[0].cell == Int3{7, 4, 0});
  CHECK_FALSE(compare(grid, "c", "sqrt(x - 0.5)", {.atol = 1e9}).passed());
  CHECK(compare(grid, "pressure", "if(y > 0.5, 15, 6)", {.rtol = 1e-14}).passed());
  CHECK_THAT(compare(stretched_grid(9), "c", "1", {}).grid_mismatch, says("9 x 10"));
  CHECK_THAT(compare({{uniform_axis({0, 1}, 8), grid.axes[1]}}, "c", "1", {}).grid_mismatch, says("along x"));
  CHECK_FALSE(compare_frames(FrameFile(foreign_file(scratch.path() / "c.h5", grid, "other", "1")),
                             FrameFile(scratch.path() / "b.h5"), {.atol = 1e9})
                  .passed());
}

TEST_CASE("Sampling is second order up to the corners of the box", "[postprocess]") {
  const ScratchFolder scratch;
  const auto error = [&](int cells) {
    const Sampler sampler{FrameFile(foreign_file(scratch.path() / "a.h5", stretched_grid(cells), "c", "exp(x + y)"))};
    double largest = 0;
    for_each_index({38, 38, 1}, [&](Int3 at) {
      const Point point{at[0] / 37.0, at[1] / 18.5 - 1, 0};
      largest = std::max(largest, std::abs(sampler(point)[0] - std::exp(point[0] + point[1])));
    });
    CHECK_THROWS_WITH(sampler({1.01, 0, 0}), says("outside the box"));
    return largest;
  };
  CHECK_THAT(std::log2(error(40) / error(80)), WithinAbs(2, 0.1));
}

TEST_CASE("Series are reduced over time, not over rows", "[postprocess]") {
  std::vector<double> times;
  std::vector<double> values;
  for (int i = 0; i <= 2000; ++i) {
    times.push_back(10 * std::pow(i / 2000.0, 2));
    values.push_back(3 + std::sin(2 * std::numbers::pi * 0.8 * times.back()));
  }
  CHECK_THAT(reduce_series(Reduce::mean, times, values), WithinAbs(3, 1e-5));
  CHECK_THAT(reduce_series(Reduce::frequency, times, values), WithinAbs(0.8, 1e-5));
  CHECK_THAT(reduce_series(Reduce::min, times, values), WithinAbs(2, 1e-4));
  CHECK_THAT(reduce_series(Reduce::max, times, values), WithinAbs(4, 1e-4));
  CHECK(reduce_series(Reduce::last, times, values) == values.back());
  CHECK(std::isnan(reduce_series(Reduce::frequency, times, times)));
}

TEST_CASE("Tables name the line of a bad row", "[postprocess]") {
  const ScratchFolder scratch;
  const fs::path path = scratch.path() / "points.csv";
  write_text(path, "\xEF\xBB\xBF# probes\r\nY, x\r\n\r\n1, +2e-1\r\n");
  CHECK(table_points(read_table(path), 2, path) == std::vector<Point>{{0.2, 1, 0}});
  CHECK_THROWS_WITH(table_points(read_table(path), 3, path), says("no column 'z'"));
  write_text(path, "x,y\n1,2\n3,four\n");
  CHECK_THROWS_WITH(table_points(read_table(path), 2, path), says("points.csv:3") && says("four"));
}

}  // namespace millrace::test
