// What pictures are made from. tests/python looks at the pictures themselves.

#include <random>

#include "postprocess/plot/axes.hpp"
#include "postprocess/plot/colours.hpp"
#include "postprocess/plot/streamlines.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace millrace::test {

TEST_CASE("Vorticity and speed from a stored frame equal those that the run writes", "[plot]") {
  const unsigned seed = GENERATE(range(0U, 6U));
  const Folder folder;
  folder.run(random_case(seed, {std::vector(2 + seed % 2, std::vector{9, 12})}),
             {"output.fields={write: [vorticity, speed], precision: double}", "time={end: 0}"});
  const FrameFile written(folder / "fields/000000.h5");
  const FrameFile stored(folder / "final.h5");
  const Block part{{1, 0, 0}, {4, 5, seed % 2 == 0 ? 1 : 9}};
  for (const char* name : {"vorticity", "speed"}) {
    CHECK_THAT(find_field(stored, name).values, Catch::Matchers::Approx(written.field(name).values).margin(1e-11));
    CHECK_THAT(find_field(stored, name, part).values,
               Catch::Matchers::Approx(written.field(name, part).values).margin(1e-11));
  }
  CHECK_THROWS_WITH(find_field(stored, "vortisity"), says("did you mean 'vorticity'"));
}

TEST_CASE("A plane has the right axes, and Q of a rotation", "[plot]") {
  const Folder folder;
  folder.run(vortex_yaml, {"parameters.N=48", "domain.y.stretch={tanh: 0.5}", "time.end=0",
                           "initial.velocity=[sin(y) + sin(z), 2*sin(x), 0]"});
  const FrameFile frame(folder / "final.h5");
  const Plane vorticity(frame, "vorticity", {1, 2.0}, false);
  const Plane q(frame, "q_criterion", {1, 2.0}, false);
  CHECK(vorticity.name == "vorticity_y");
  const Point place = q.grid.centre({7, 30, 0});
  CHECK_THAT(vorticity.values({7, 30, 0}), WithinAbs(std::cos(place[1]), 0.01));
  CHECK_THAT(q.values({7, 30, 0}), WithinAbs(-2 * std::cos(place[0]) * std::cos(2), 0.01));
  CHECK_THROWS_WITH(Plane(frame, "u", {0, 7.0}, false), says("outside the box"));
}

TEST_CASE("Streamlines keep the stream function, and run with the flow", "[plot]") {
  const Folder folder;
  folder.run(cavity_yaml, Settings{"domain.x.stretch={tanh: 1}", "time.end=0",
                                   "initial.velocity=[sin(pi*x)*cos(pi*y), -cos(pi*x)*sin(pi*y)]"} +
                              cells(64));
  const Plane plane(FrameFile(folder / "final.h5"), "speed", {}, true);
  const std::vector<Polyline> lines = trace_streamlines(plane, plane.default_window(), {0, 0, 200, 200});
  CHECK(lines.size() > 8);
  const auto stream = [](Spot spot) {
    return std::sin(std::numbers::pi * spot.x / 200) * std::sin(std::numbers::pi * spot.y / 200);
  };
  for (const Polyline& line : lines) {
    const auto [low, high] = std::ranges::minmax(line, {}, stream);
    CHECK(stream(high) - stream(low) < 0.01);
    CHECK((line[0].x - 100) * (line[1].y - line[0].y) - (line[0].y - 100) * (line[1].x - line[0].x) < 0);
  }
}

TEST_CASE("Ticks lie in their range and have different labels, at any scale", "[plot]") {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> share(-1, 1);
  for (int i = 0; i < 500; ++i) {
    const double low = share(random) * std::pow(10, 30 * share(random));
    const Scale scale{with_extent({low, low + std::abs(low) * std::pow(10, 12 * share(random))}), "",
                      low > 0 && i % 2 == 0};
    std::vector<std::string> labels;
    for (const Mark& tick : scale.ticks(5)) {
      REQUIRE_THAT(scale.fraction(tick.value), WithinAbs(0.5, 0.501));
      if (!tick.label.empty()) labels.push_back(tick.label);
    }
    CAPTURE(scale.range.low, scale.range.high, labels);
    REQUIRE(labels.size() >= 2);
    REQUIRE(labels.size() <= 10);
    REQUIRE(std::ranges::adjacent_find(labels) == labels.end());
  }
}

TEST_CASE("Only a field of both signs gets the diverging colours, centred on zero", "[plot]") {
  ColourScale wavy{.range = {-1, 3}};
  wavy.settle();
  CHECK(wavy.range.low == -3);
  CHECK(wavy(0).green > 0.95);
  ColourScale undershot{.range = {-0.001, 3}};
  undershot.settle();
  CHECK_FALSE(undershot.is_diverging());
}

}  // namespace millrace::test
