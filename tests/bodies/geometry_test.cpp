// Shapes, their placement, and what is reported of them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>
#include <random>

#include "solver/geometry/proportions.hpp"
#include "solver/geometry/report.hpp"
#include "solver/geometry/stretches.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

using std::numbers::pi;

const char* const room_yaml = R"(domain:
  x: {range: [-2, 2], cells: 40}
  y: {range: [-2, 2], cells: 32, stretch: {tanh: 0.5}}
  z: {range: [-2, 2], cells: 32}
fluid: {viscosity: 0.1}
boundaries: {x_min: {type: inflow, velocity: [2, 0, 0]}, x_max: outflow, y: wall, z: periodic}
time: {end: 1}
)";

struct Examined {
  Examined(const std::string& body, Settings settings = {}, const std::string& yaml = room_yaml)
      : setup(make_case(yaml, (settings.push_back("bodies.part={" + body + "}"), settings))),
        solid(setup),
        report(report_body(setup, solid, 0)),
        warnings(fmt::format("{}", fmt::join(body_warnings(solid, 0, report), "\n"))) {}

  Case setup;
  BodyGeometry solid;
  BodyReport report;
  std::string warnings;
};

}  // namespace

TEST_CASE("The report measures each kind of shape", "[bodies]") {
  const auto check = [](const std::string& body, double volume, double frontal_area) {
    CAPTURE(body);
    const Examined part(body);
    CHECK_THAT(part.report.volume, WithinRel(volume, 2e-3));
    CHECK_THAT(part.report.frontal_area, WithinRel(frontal_area, 2e-3));
    CHECK_THAT(part.report.blockage, WithinRel(frontal_area / 16, 2e-3));
  };
  check("type: sphere, center: [0, 0.1, 0], radius: 0.5", pi / 6, pi / 4);
  check("type: sphere, center: [0, 0.1, 1.9], radius: 0.5", pi / 6, pi / 4);  // it wraps round
  check("type: implicit, expression: x^2 + y^2 + z^2 - 1, scale: 0.5, translate: [0, 1, 0]", pi / 6, pi / 4);
  check("type: cylinder, center: [0, 0, 0], radius: 0.5, axis: z", pi, 4);
  check("type: cylinder, center: [0, 0, 0], radius: 0.5, axis: [1, 1, 0], length: 2", pi / 2,
        (2 + pi / 4) / std::sqrt(2));
  check("type: box, min: [0, 0, 0], max: [1, 0.5, 0.3], rotate: {axis: z, degrees: 90}", 0.15, 0.3);
  check("type: naca, code: '0012', chord: 2, leading_edge: [-1, 0, 0]", 4 * 4 * 0.0817, 4 * 0.24);
}

TEST_CASE("A row of runs behaves as an array of owners", "[bodies]") {
  std::mt19937 random(GENERATE(range(0U, 10U)));
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  Runs runs;
  std::vector<Owner> points(60);
  for (int edit = 0; edit < 40; ++edit) {
    const int first = below(50);
    const Run run{first, first + 1 + below(9), static_cast<Owner>(below(3))};
    if (run.owner == 0) {
      runs.release(first);
      points[first] = 0;
    } else {
      runs.claim(run);
      std::replace(points.begin() + run.first, points.begin() + run.end, Owner{0}, run.owner);
    }
    for (int i = 0; i < 59; ++i) {
      REQUIRE(runs.owner(i) == points[i]);
      REQUIRE((runs.alike(i) == 1) == (points[i + 1] != points[i]));
    }
  }
}

TEST_CASE("What is kept of a body grows with its surface, not with the cells", "[bodies]") {
  const bool is_hollow = GENERATE(false, true);
  const auto kept = [&](int n) {
    const Examined part(fmt::format("type: sphere, center: [0, 0, 0], radius: 1.5, invert: {}", is_hollow),
                        cells(n) + fmt::format("domain.z.cells={}", n) + "boundaries={x: wall, y: wall, z: wall}");
    return std::array<double, 2>{1.0 * Stretches(part.solid.mask).size(),
                                 static_cast<double>(part.solid.mask.runs_of(1).size())};
  };
  const auto coarse = kept(32);
  const auto fine = kept(64);
  CHECK_THAT(fine[0] / coarse[0], WithinRel(4, 0.1));
  CHECK_THAT(fine[1] / coarse[1], WithinRel(4, 0.1));
}

TEST_CASE("A body is scaled, then turned right-handedly, then moved", "[bodies]") {
  const Examined part(
      "translate: [0.1, 0.2, 0.3], rotate: {axis: x, degrees: 90, about: [0, 1, 0]}, scale: 2, type: box, min: [0, 0, "
      "0], max: [0.1, 0.2, 0.3]");
  CHECK(norm(part.report.bounds.low - Point{0.1, 0.6, -0.7}) < 1e-14);
  CHECK(norm(part.report.bounds.high - Point{0.3, 1.2, -0.3}) < 1e-14);
  CHECK_THAT(part.report.cells_across[0], WithinAbs(2, 1e-12));
}

TEST_CASE("A cambered section bulges upwards", "[bodies]") {
  const Bounds bounds = Examined("type: naca, code: 4412, chord: 1").report.bounds;
  CHECK_THAT(bounds.high[1], WithinAbs(0.0988, 5e-4));
  CHECK_THAT(bounds.low[1], WithinAbs(-0.029, 5e-4));
}

TEST_CASE("Blockage and unresolved boundary layers are warned of", "[bodies]") {
  const std::string ball = "type: sphere, center: [0, 0, 0], radius: ";
  const Examined fine(ball + "0.5");
  CHECK_THAT(fine.report.reynolds, WithinRel(20, 1e-12));
  CHECK(fine.warnings.empty());
  CHECK_THAT(Examined(ball + "0.75", {"boundaries.y=slip"}).warnings, says("blockage of 11%"));
  CHECK(Examined(ball + "0.75").warnings.empty());
  CHECK(Examined("type: box, min: [-3, -3, -3], max: [3, -1, 3]", {"boundaries.y=slip"}).warnings.empty());
  CHECK_THAT(Examined(ball + "0.5", {"fluid.viscosity=1e-6"}).warnings, says("lower Re to"));
  CHECK_THAT(Examined(ball + "0.5", {"fluid.viscosity=0.001"}).warnings, says("boundary layer"));
}

TEST_CASE("Thin parts and pockets are reported with their places", "[bodies]") {
  CHECK_THAT(Examined("type: box, min: [0.01, 0, 0], max: [0.04, 1, 1]").warnings, says("thinner than a cell at (0, "));
  CHECK_THAT(Examined("type: implicit, expression: 'min(hypot(x, hypot(y, z)) - 0.5, hypot(x - 1, y + 0.0) + max(0, "
                      "abs(z) - 0.5) - 0.02)'")
                 .warnings,
             says("thin part at (") && says("loses"));
  const Examined hollow("type: implicit, expression: 'abs(hypot(x, hypot(y, z)) - 0.5) - 0.15'");
  CHECK_THAT(hollow.warnings, says("1 pocket"));
  CHECK(hollow.solid.mask.digest() == Examined("type: sphere, center: [0, 0, 0], radius: 0.65").solid.mask.digest());
}

TEST_CASE("Bodies that cannot be meant are refused", "[bodies]") {
  CHECK_THROWS_WITH(Examined("type: sphere, center: [9, 0, 0], radius: 1"),
                    says("bodies.part") && says("[8, 10]") && says("[-2, 2]"));
  CHECK_THROWS_WITH(Examined("type: sphere, center: [0, 0, 0], radius: 9"), says("fills the box"));
  CHECK_THROWS_WITH(Examined("type: box, min: [0.01, -3, -3], max: [0.04, 3, 3]"), says("no way out"));
  CHECK_THROWS_WITH(Examined("type: implicit, expression: sqrt(x) - 1"), says("not a number at (-2"));
  CHECK_THROWS_WITH(Examined("type: sphere, center: [0, 0, 0], radius: 1, surface_velocity: [x, y, z]",
                             {"boundaries={x: wall, y: wall, z: wall}"}),
                    says("surface_velocity") && says("no way out"));
  CHECK_THROWS_WITH(Examined("type: sphere, center: [0, 0, 0], radius: 1, surface_velocity: [sqrt(x), 0, 0]"),
                    says("surface_velocity is not finite"));
}

TEST_CASE("A wheel may turn where it touches a wall, or around a pocket", "[bodies]") {
  const double x = GENERATE(0.5, 0.52, 0.537);
  const std::string turning = fmt::format("surface_velocity: ['0.2 - y', 'x - {}']", x);
  const std::string wheel =
      fmt::format(fmt::runtime(GENERATE(
                      "type: sphere, center: [{}, 0.2], radius: 0.2",
                      "type: implicit, expression: 'max(hypot(x - {0}, y - 0.2) - 0.3, 0.09 - hypot(x - {0}, y))'")),
                  x);
  const Settings settings =
      cells(32) + "boundaries.y_max=wall" + "time.end=0.2" + ("bodies.wheel={" + wheel + ", " + turning + "}");
  const Solution solution = solve(make_case(cavity_yaml, settings + "solver.tolerance=1e-6"));
  CHECK(velocity_difference(solve(make_case(cavity_yaml, settings)), solution) < 2e-3);
  CHECK(unconverged_solves(solution) == 0);
  CHECK(solution.rows.back()["max_divergence"] < 1e-4);
  CHECK(solution.rows.back()["max_velocity"] < 0.5);
  CHECK_THROWS_WITH(Examined("type: box, min: [0.4, -1], max: [0.6, 2], surface_velocity: [1, 0]", {}, cavity_yaml),
                    says("no way out"));
}

TEST_CASE("The reader names a body's mistakes", "[bodies]") {
  const auto read = [](const std::string& bodies) {
    return make_case(cavity_yaml, {"parameters={D: 1}", "bodies=" + bodies});
  };
  CHECK_THROWS_WITH(read("{a: {type: sphear}}"), says("did you mean 'sphere'"));
  CHECK_THROWS_WITH(read("{a: {type: sphere, centre: [0, 0], radius: 1}}"), says("did you mean 'center'"));
  CHECK_THROWS_WITH(read("{a: {type: cylinder, center: [0, 0], radius: 1, axis: x}}"), says("in 2D the axis is z"));
  CHECK_THROWS_WITH(read("{a: {type: box, min: [0, 1], max: [1, 1]}}"), says("above min along y"));
  CHECK_THROWS_WITH(read("{a: {type: naca, code: 23012, chord: 1}}"), says("four digits"));
  CHECK_THROWS_WITH(read("{a: {type: implicit, expression: x - t}}"), says("cannot depend on t"));
  CHECK_THROWS_WITH(read("{D: {type: implicit, expression: x}}"), says("parameters.D has this name"));
  CHECK_THROWS_WITH(read("{x_min: {type: implicit, expression: x}}"), says("reserved"));
  CHECK_THROWS_WITH(make_case(cavity_yaml, {"solver={iterations: 2, tolerance: 1e-3}"}),
                    says("cannot be given together"));
}

TEST_CASE("The choice of preconditioner follows the geometry", "[bodies]") {
  const Settings fine{"domain.x.cells=128", "domain.y.cells=128"};
  const auto chosen = [&](const std::string& body) {
    return choose_preconditioner(Examined(body, fine, cavity_yaml).solid, Preconditioner::automatic);
  };
  CHECK(chosen("type: cylinder, center: [0.5, 0.5], radius: 0.1") == Preconditioner::direct);
  CHECK(chosen("type: box, min: [0.2, 0.5], max: [0.8, 0.52]") == Preconditioner::multigrid);
}

}  // namespace millrace::test
