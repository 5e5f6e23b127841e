// Backflow, pressure fields on faces, and the split between outlets.
#include <fmt/format.h>

#include "solver/run/stability.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

const char* const step_yaml = R"yaml(domain:
  x: {range: [0, 3], cells: 48}
  y: {range: [0, 1], cells: 16}
fluid: {viscosity: 1/1600}
boundaries:
  x_min: {type: wall, patches: {inlet: {y: [0.5, 1], type: inflow, velocity: ["24*(y - 0.5)*(1 - y)", 0]}}}
  x_max: pressure
  y: wall
time: {end: 30}
)yaml";

const char* const tee_yaml = R"(domain:
  x: {range: [0, 8], cells: 64}
  y: {range: [0, 1], cells: 8}
fluid: {viscosity: 0.2}
boundaries:
  x: outflow
  y_min: wall
  y_max: {type: wall, patches: {feed: {x: [1.5, 2.5], type: inflow, velocity: [0, -1]}}}
time: {end: 100, steady: 1e-5}
)";

const char* const stream_yaml = R"(domain:
  x: {range: [0, 4], cells: 24}
  y: {range: [0, 1], cells: 12}
fluid: {viscosity: 0.005}
boundaries: {x_min: {type: inflow, velocity: [1, 0]}, x_max: pressure, y: slip}
initial: {velocity: [1, 0]}
time: {end: 5}
)";

/// Along x, through the faces at that index, between two heights.
double flow(const Solution& solution, int i, Interval heights = {-never, never}) {
  const Axis& y = solution.setup.problem.grid.axes[1];
  double sum = 0;
  for (int j = 0; j < y.cells(); ++j) {
    if (y.centre(j) > heights.low && y.centre(j) < heights.high)
      sum += solution.state.velocity[0]({i, j, 0}) * y.width(j);
  }
  return sum;
}

double greatest(const Solution& solution, const std::string& column) {
  return std::ranges::max(solution.rows, {}, [&](const History& row) { return row[column]; })[column];
}

std::string warnings_of(const Case& setup) {
  std::string text;
  for (const std::string& warning : plan_warnings(Plan(setup), 0)) text += warning;
  return text;
}

}  // namespace

TEST_CASE("Eddies leave through an outlet, whatever flows back", "[open][device]") {
  const Settings settings = GENERATE(
      Settings{}, Settings{"boundaries.x_max=outflow"}, Settings{"time.diffusion=implicit"},
      Settings{"solver.precision=single", "boundaries.x_max={type: pressure, value: 101325}"},
      Settings{"forcing.acceleration=[0, -9.81]", "boundaries.x_max={type: pressure, value: -9.81*y}"},
      Settings{"boundaries.y_min={type: wall, velocity: [0.2, 0]}"},
      Settings{"bodies.bump={type: box, min: [2.5, -1], max: [4, 0.12]}"},
      Settings{"boundaries.x_min=pressure",
               "boundaries.x_max={type: wall, patches: {inlet: {y: [0.5, 1], type: inflow, velocity: [-1.4, 0]}}}"});
  CAPTURE(settings);
  const Solution solution = solve(make_case(step_yaml, settings));
  CHECK(solution.status == Status::finished);
  CHECK(greatest(solution, "max_velocity") < 2.5);
}

TEST_CASE("Open faces bring no energy into a flow that nothing drives", "[open][device]") {
  const unsigned seed = GENERATE(range(0U, 10U));
  const char* faces = seed % 5 == 4 ? "outflow" : "pressure";
  const Settings box{fmt::format("boundaries={{x: {}, y: {}}}", faces, seed % 3 == 0 ? "wall" : faces),
                     fmt::format("initial.noise={{amplitude: 0.5, wavelength: 0.5, seed: {}}}", seed),
                     fmt::format("fluid.viscosity={}", seed % 2 == 0 ? 5e-3 : 5e-4), "time.end=10",
                     "output.history.every_steps=1"};
  CAPTURE(box);
  const std::vector<History> rows = solve(make_case(cavity_yaml, cells(24) + box)).rows;
  const auto rises = [](const History& a, const History& b) { return !(b["kinetic_energy"] <= a["kinetic_energy"]); };
  CHECK(std::ranges::adjacent_find(rows, rises) == rows.end());
}

TEST_CASE("What a case drives in through a pressure face loses nothing", "[open][device]") {
  const Settings channel{"boundaries={x: pressure, y: wall}", "fluid.viscosity=0.1", "time={end: 100, steady: 1e-9}"};
  const auto [drive, exact] = GENERATE(table<Settings, std::string>(
      {{{"boundaries.x_min={type: pressure, value: 0.8}"}, "4*y*(1 - y) + 1/144"},
       {{"forcing.acceleration=[-0.8, 0]"}, "-4*y*(1 - y) - 1/144"},
       {{"boundaries.y_max={type: wall, velocity: [1, 0]}"}, "y"},
       {{"boundaries.x_max={type: pressure, value: 0.8}", "boundaries.y_max={type: wall, velocity: [1, 0]}"},
        "y - 4*y*(1 - y) - 1/144"},
       {{"boundaries.y=pressure", "boundaries.x_min={type: inflow, velocity: [1, 0.3]}", "initial.velocity=[1, 0.3]",
         "time={end: 2}"},
        "1"}}));
  CAPTURE(drive);
  CHECK(velocity_error(solve(make_case(cavity_yaml, channel + drive)), {exact, exact == "1" ? "0.3" : "0"}) < 1e-7);
}

TEST_CASE("A pressure that changes drives the flow to the scheme's order", "[open][device]") {
  const bool is_implicit = GENERATE(false, true);
  const auto error = [&](double dt) {
    const Settings pulsed{
        "boundaries={x_min: {type: pressure, value: 2*cos(3*t)}, x_max: pressure, y: slip}",
        "fluid={density: 2, kinematic_viscosity: 1e-4}",
        fmt::format("time={{end: 2, dt: {}, diffusion: {}}}", dt, is_implicit ? "implicit" : "explicit")};
    return velocity_error(solve(make_case(cavity_yaml, pulsed)), {"sin(3*t)/3", "0"});
  };
  CHECK(error(0.02) < 1e-4);
  CHECK(error(0.01) < error(0.02) / (is_implicit ? 3.5 : 7));
}

TEST_CASE("A layered stream leaves as it came through its hydrostatic pressure", "[open][device]") {
  const double level = GENERATE(0, 288);
  const Settings layered{
      fmt::format("scalars.T={{diffusivity: 0, buoyancy: [0, 4], reference: {0} + 0.5, initial: {0} + "
                  "y, boundaries: {{x_min: {{value: {0} + y}}}}}}",
                  level)};
  CHECK_THAT(warnings_of(make_case(stream_yaml, layered)), says("hydrostatic") && says("x_max"));
  const Case setup = make_case(stream_yaml, layered + "boundaries.x_max={type: pressure, value: 2*y^2 - 2*y}");
  CHECK(warnings_of(setup).empty());
  CHECK(velocity_error(solve(setup), {"1", "0"}) < 1e-10);
  CHECK(velocity_error(solve(make_case(stream_yaml, layered + "boundaries.x_max=outflow" + "boundaries.y_max=outflow")),
                       {"1", "0"}) < 1e-10);
  CHECK_THROWS_WITH(Plan(make_case(stream_yaml, {"boundaries.x_max={type: pressure, value: sqrt(y - 0.5)}"})),
                    says("pressure on x_max is not finite"));
}

TEST_CASE("Outflows split a flow as pressure faces do, from any start", "[open][device]") {
  const double expected = -flow(solve(make_case(tee_yaml, {"boundaries.x=pressure"})), -1);
  CHECK_THAT(expected, WithinRel(0.722, 0.02));
  const Settings settings =
      GENERATE(Settings{}, Settings{"initial.velocity=[3, 0]"}, Settings{"time.diffusion=implicit"},
               Settings{"boundaries.x_max={type: pressure, value: 101325}"},
               Settings{"forcing.acceleration=[5, -9.81]"}, Settings{"solver.precision=single", "time={end: 10}"},
               Settings{"boundaries.x=null", "boundaries.x_min={type: wall, patches: {a: {type: outflow}}}",
                        "boundaries.x_max={type: wall, patches: {b: {y: [0, 0.5], type: outflow}, c: {y: [0.5, 1], "
                        "type: outflow}}}"});
  CAPTURE(settings);
  const Solution solution = solve(make_case(tee_yaml, settings));
  CHECK_THAT(-flow(solution, -1), WithinRel(expected, 0.015));
  CHECK_THAT(flow(solution, 63) - flow(solution, -1), WithinRel(1, 1e-6));
}

TEST_CASE("The slots that a body cuts an outflow into share the flow by their resistance", "[open][device]") {
  const Settings slots{"domain={x: {range: [0, 6], cells: 48}, y: {range: [0, 1], cells: 16}}", "fluid.viscosity=0.1",
                       "bodies.divider={type: box, min: [1, 0.5], max: [9, 0.75]}", "time={end: 20, steady: 1e-4}",
                       GENERATE("time.diffusion=explicit", "time.diffusion=implicit")};
  const Case setup = make_case(stream_yaml, slots + "boundaries.y=wall" + "boundaries.x_max=outflow");
  const Solution solution = solve(setup);
  const double expected = flow(solve(make_case(stream_yaml, slots + "boundaries.y=wall")), 47, {0, 0.5});
  CHECK_THAT(expected, WithinRel(8.0 / 9, 0.03));
  CHECK_THAT(flow(solution, 47, {0, 0.5}), WithinRel(expected, 0.002));
  CHECK(velocity_difference(solve_with_resume(setup, 7), solution) == 0);
}

TEST_CASE("Openings that cannot work as given are named", "[open]") {
  const auto with_pipe = [](const std::string& ends, const Settings& more = {}) {
    return make_case(stream_yaml, more + ("bodies.pipe={type: box, invert: true, " + ends + "}"));
  };
  CHECK(warnings_of(with_pipe("min: [0, 0.2], max: [4, 0.8]")).empty());
  CHECK_THROWS_WITH(Plan(with_pipe("min: [0.003, 0.2], max: [3.997, 0.8]")),
                    says("pipe covers all of x_min") && says("just short"));
  CHECK_THAT(
      warnings_of(with_pipe("min: [0.003, 0.2], max: [4, 0.8]", {"boundaries.x_min={type: pressure, value: 1}"})),
      says("pipe covers all of x_min"));
  CHECK_THAT(
      warnings_of(make_case(stream_yaml, {"domain.y.cells=400", "boundaries.x_max=outflow",
                                          "bodies.comb={type: implicit, expression: 'max(3 - x, sin(250*y))'}"})),
      says("outlets") && says("pressure face"));
}

}  // namespace millrace::test
