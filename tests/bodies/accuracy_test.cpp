// Flows around and through bodies against their exact solutions.
#include <fmt/format.h>

#include <numbers>

#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

using std::numbers::pi;

/// A pipe of unit radius along an axis, which carries pi/2. Either an acceleration drives it, or pressures at its ends.
Solution pipe_flow(int axis, int cells, bool by_pressure) {
  std::string domain;
  std::string boundaries;
  for (int d = 0; d < 3; ++d) {
    domain += fmt::format("  {}: {{range: {}, cells: {}}}\n", axis_names[d], d == axis ? "[0, 1]" : "[-1.13, 1.17]",
                          d == axis ? 3 : cells);
    boundaries += fmt::format("  {}: {}\n", axis_names[d], d != axis ? "wall" : "periodic");
  }
  Settings settings{
      fmt::format("forcing.acceleration=[{}, {}, {}]", 4 * along(axis)[0], 4 * along(axis)[1], 4 * along(axis)[2])};
  if (by_pressure)
    settings = {fmt::format("boundaries.{}=pressure", axis_names[axis]),
                fmt::format("boundaries.{}_min={{type: pressure, value: 4}}", axis_names[axis])};
  return solve(make_case(
      fmt::format("domain:\n{}fluid: {{viscosity: 1}}\nboundaries:\n{}time: {{end: 5, steady: 1e-5}}\n"
                  "bodies: {{pipe: {{type: cylinder, center: [0, 0, 0], radius: 1, axis: {}, invert: true}}}}\n",
                  domain, boundaries, axis_names[axis]),
      settings));
}

double flow_rate_error(const Solution& solution, int axis) {
  const Grid& grid = solution.setup.problem.grid;
  double rate = 0;
  for_each_index(grid.cells(), [&](Int3 at) { rate += solution.state.velocity[axis](at) * grid.cell_volume(at); });
  return std::abs(rate / (pi / 2) - 1);
}

}  // namespace

TEST_CASE("A pipe's flow rate converges at second order", "[bodies][device]") {
  const double coarse = flow_rate_error(pipe_flow(2, 12, false), 2);
  const double fine = flow_rate_error(pipe_flow(2, 48, false), 2);
  // Over two halvings, since the error scatters with the way in which the grid meets the circle.
  CHECK(std::log2(coarse / fine) / 2 > 1.8);
  CHECK(fine < 1e-3);
}

TEST_CASE("A pipe along any axis flows alike under acceleration and pressure", "[bodies][device]") {
  const int axis = GENERATE(0, 1, 2);
  const Solution accelerated = pipe_flow(axis, 20, false);
  const Solution pressed = pipe_flow(axis, 20, true);
  CHECK(flow_rate_error(accelerated, axis) < 0.006);
  CHECK(velocity_difference(accelerated, pressed) < 1e-5);
  CHECK_THAT(loads_of(accelerated.rows.back())[axis], WithinRel(4 * pi, 0.02));
  CHECK_THAT(loads_of(pressed.rows.back())[axis], WithinRel(loads_of(accelerated.rows.back())[axis], 0.02));
  // What the acceleration puts in, the viscosity takes out.
  CHECK_THAT(accelerated.rows.back()["dissipation"] * 2.3 * 2.3, WithinRel(4 * pi / 2, 0.006));
}

TEST_CASE("Taylor-Couette flow has the exact torque on both cylinders", "[bodies][device]") {
  const int cells_across_gap = on_gpu() ? 32 : 16;
  const std::string turning = GENERATE("inner", "outer");
  const Solution solution = solve(
      make_case(R"(parameters: {N: 1}
domain:
  x: {range: [-2.125, 2.125], cells: 4.25*N}
  y: {range: [-2.125, 2.125], cells: 4.25*N}
fluid: {viscosity: 1}
boundaries: {x: wall, y: wall}
bodies:
  inner: {type: cylinder, center: [0, 0], radius: 1}
  outer: {type: cylinder, center: [0, 0], radius: 2, invert: true}
time: {end: 0.8}
)",
                {fmt::format("parameters.N={}", cells_across_gap), "bodies." + turning + ".surface_velocity=[-y, x]"}));
  const double torque = (turning == "inner" ? -1 : 1) * 4 * pi * 4 / 3;
  CHECK_THAT(loads_of(solution.rows.back(), 0)[5], WithinRel(torque, 0.01));
  CHECK_THAT(loads_of(solution.rows.back(), 1)[5], WithinRel(-torque, 0.01));
}

TEST_CASE("An oscillating surface makes Stokes's layer", "[bodies][device]") {
  const char* const exact = "exp(-y)*cos(2*t - y)";
  const Solution solution = solve(make_case(R"yaml(domain:
  x: {range: [0, 1], cells: 4}
  y: {range: [-0.33, 8], cells: 80, stretch: {tanh: 1.2, toward: min}}
fluid: {viscosity: 1}
boundaries: {x: periodic, y: wall}
initial: {velocity: [exp(-y)*cos(y), 0]}
bodies: {plate: {type: implicit, expression: y, surface_velocity: [cos(2*t), 0]}}
time: {end: 2}
)yaml"));
  const Grid& grid = solution.setup.problem.grid;
  for (int j = grid.axes[1].cell_at(0.05); j < 80; j += 5) {
    CHECK_THAT(solution.state.velocity[0]({0, j, 0}),
               WithinAbs(parse_expression(exact, {}, "xyzt")(grid.centre({0, j, 0}), 2), 1e-3));
  }
  CHECK_THAT(loads_of(solution.rows.back())[0], WithinAbs(std::sin(4) - std::cos(4), 0.05));
}

}  // namespace millrace::test
