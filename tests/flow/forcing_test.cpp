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
  CHECK(solution.rows.back().max_velocity < 1e-4);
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

}  // namespace millrace::test
