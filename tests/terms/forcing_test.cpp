#include <fmt/format.h>

#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {

TEST_CASE("An acceleration drives Poiseuille flow, between periodic or pressure faces", "[flow][device]") {
  const std::string ends = GENERATE("periodic", "pressure");
  const Solution solution =
      solve(make_case(cavity_yaml, {"boundaries={x: " + ends + ", y: wall}", "domain.x.cells=5", "domain.y.cells=32",
                                    "fluid.viscosity=1", "forcing.acceleration=[8, 0]", "time={steady: 1e-6}"}));
  // The mirrored ghosts add h^2 to the parabola.
  CHECK(velocity_error(solution, {"4*y*(1 - y) + 1/32^2", "0"}) < 1e-6);
}

TEST_CASE("A changing acceleration is followed at third order in time", "[flow][device]") {
  const auto error = [](double dt) {
    const Settings settings{"fluid.viscosity=0", "initial=null", "forcing.acceleration=[0, 0, sin(x)*cos(3*t)]",
                            fmt::format("time={{end: 1, dt: {}}}", dt)};
    return velocity_error(solve(make_case(vortex_yaml, settings)), {"0", "0", "sin(x)*sin(3*t)/3"});
  };
  CHECK(error(0.05) < 2e-5);
  CHECK(std::log2(error(0.1) / error(0.05)) > 2.8);
}

TEST_CASE("An acceleration that starts from zero limits the first step", "[flow][device]") {
  const Solution solution = solve(make_case(
      vortex_yaml, {"fluid.viscosity=0", "initial=null", "forcing.acceleration=[0, 0, sin(t)]", "time={end: 6}"}));
  CHECK(velocity_error(solution, {"0", "0", "1 - cos(t)"}) < 5e-3);
}

TEST_CASE("An inviscid fluid stays at rest under forces that the pressure balances", "[flow][device]") {
  const Settings force = GENERATE(Settings{"boundaries={x: wall, y: wall}", "forcing.acceleration=[1, -10]"},
                                  Settings{"boundaries={x: wall, y_min: {type: pressure, value: 1}, y_max: pressure}",
                                           "bodies.lid={type: implicit, expression: abs(y - 0.5) - 0.1}"});
  const Solution solution =
      solve(make_case(cavity_yaml, {force[0], force[1], "fluid.viscosity=0", "time={max_steps: 30}"}));
  CHECK(solution.status == Status::max_steps);
  CHECK(solution.rows.back()["max_velocity"] < 1e-4);
}

TEST_CASE("A rotating frame makes Ekman's layer", "[flow][device]") {
  const auto error = [](int cells) {
    const std::vector<std::string> exact{"1 - exp(-z)*cos(z)", "exp(-z)*sin(z)", "0"};
    const std::string spiral = fmt::format("[{}, {}, 0]", exact[0], exact[1]);
    return velocity_error(
        solve(make_case(
            vortex_yaml,
            {"parameters.N=2", fmt::format("domain.z={{range: [0, 4], cells: {}}}", cells), "fluid.viscosity=1",
             "initial=null", "boundaries.z=wall", "boundaries.z_max={type: wall, velocity: " + spiral + "}",
             "forcing={rotation: [0, 0, 1], acceleration: [0, 2, 0]}", "time={steady: 1e-6}"})),
        exact);
  };
  CHECK(error(64) < 1.5e-3);
  CHECK(std::log2(error(32) / error(64)) > 1.9);
}

TEST_CASE("Rotation turns a uniform stream clockwise, and drag slows it", "[flow][device]") {
  const Solution solution = solve(
      make_case(cavity_yaml, {"boundaries={x: periodic, y: periodic}", "domain.x.cells=17", "initial.velocity=[1, 0]",
                              "forcing={rotation: 1.5, drag: 0.5}", "time={end: 1, dt: 0.01}"}));
  CHECK(velocity_error(solution, {"exp(-t/2)*cos(3*t)", "-exp(-t/2)*sin(3*t)"}) < 1e-5);
}

TEST_CASE("A bulk velocity gives Poiseuille's forcing and shear, along any axis", "[flow][device]") {
  const int along_flow = GENERATE(0, 1, 2);
  const int across = (along_flow + GENERATE(1, 2)) % 3;
  const std::string diffusion = GENERATE("explicit", "implicit");
  const Solution solution = solve(
      make_case(vortex_yaml,
                {"parameters.N=3", fmt::format("domain.{}={{range: [-1, 1], cells: 16}}", axis_names[across]),
                 fmt::format("boundaries.{}=wall", axis_names[across]), "fluid={density: 2, kinematic_viscosity: 0.5}",
                 "initial=null", fmt::format("forcing.bulk_velocity.{}=3", axis_names[along_flow]),
                 "time={steady: 1e-8, diffusion: " + diffusion + "}"}));
  const auto value = [&](const std::string& name) { return solution.rows.back()[name]; };
  // On n cells the scheme's mean velocity is 1 + 2 / n^2 times the true one.
  const double force = 3 * 0.5 * 3 / (1 + 2.0 / 256);
  CHECK_THAT(value(fmt::format("forcing.{}", axis_names[along_flow])), WithinRel(force, 1e-7));
  for (const char* side : {"min", "max"}) {
    CHECK_THAT(value(fmt::format("{}_{}.shear_{}", axis_names[across], side, axis_names[along_flow])),
               WithinRel(2 * force, 1e-7));
    CHECK_THAT(value(fmt::format("{}_{}.shear_{}", axis_names[across], side, axis_names[3 - across - along_flow])),
               WithinAbs(0, 1e-12));
  }
}

TEST_CASE("A bulk velocity holds among bodies, and its forcing is what they and the walls take", "[flow][device]") {
  const Settings settings =
      cells(24) +
      Settings{"boundaries={x: periodic, y: periodic}", "forcing.bulk_velocity={x: 1, y: -0.5}",
               "solver.tolerance=1e-11",
               "bodies.slab={type: box, min: [0.3, 0.4], max: [0.7, 0.6], rotate: {degrees: 30, about: [0.5, 0.5]}}",
               "time={max_steps: 7}"};
  const Solution solution = solve(make_case(cavity_yaml, settings));
  Point mean{};
  for_each_index({24, 24, 1}, [&](Int3 at) {
    for (int c = 0; c < 2; ++c) mean[c] += solution.state.velocity[c](at) / (24 * 24);
  });
  CHECK(norm(mean - Point{1, -0.5, 0}) < 1e-13);
  CHECK(solution.rows.back()["max_divergence"] < 1e-8);
  const History steady = solve(make_case(cavity_yaml, settings + Settings{"fluid.viscosity=0.2",
                                                                          "time={steady: 1e-7, diffusion: implicit}"}))
                             .rows.back();
  CHECK_THAT(steady["forcing.x"], WithinRel(loads_of(steady)[0], 1e-6));
  CHECK_THROWS_WITH(
      solve(make_case(cavity_yaml, settings + "bodies.slab={type: implicit, expression: abs(x - 0.5) - 0.1}")),
      says("no fluid through along x"));
}

TEST_CASE("The forcing of each step is the momentum that its walls took", "[flow][device]") {
  const Solution solution = solve(make_case(
      cavity_yaml, {"boundaries={x: periodic, y: wall}", "forcing.bulk_velocity.x=1", "initial.noise.amplitude=0.3",
                    "time={dt: 0.001, max_steps: 2}", "output.history.every_steps=1"}));
  const auto taken = [&](int row) { return solution.rows[row]["y_min.shear_x"] + solution.rows[row]["y_max.shear_x"]; };
  CHECK_THAT(solution.rows[0]["forcing.x"], WithinRel(taken(0), 1e-11));
  CHECK_THAT(solution.rows[2]["forcing.x"], WithinRel((taken(1) + taken(2)) / 2, 1e-5));
}

}  // namespace millrace::test
