#include <algorithm>

#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {

TEST_CASE("An adaptive step meets its Courant number", "[flow][device]") {
  const Solution solution =
      solve(make_case(vortex_yaml, {"initial.velocity=[1, -2, 0.5]", "time={max_steps: 5, cfl: 0.7}"}));
  CHECK_THAT(solution.rows.back()["dt"] * 3.5 / solution.setup.problem.grid.axes[0].width(0), WithinRel(0.7, 1e-6));
}

TEST_CASE("A flow that starts from rest keeps its Courant number", "[flow][device]") {
  const std::string faces = GENERATE("boundaries={x_min: {type: pressure, value: 50}, x_max: pressure, y: slip}",
                                     "boundaries={x_min: {type: inflow, velocity: [t^3, 0]}, x_max: outflow, y: slip}");
  const Solution solution =
      solve(make_case(cavity_yaml, {faces, "fluid.viscosity=1e-9", "output.history.every_steps=1"}));
  REQUIRE(solution.status == Status::finished);
  for (const History& row : solution.rows) CHECK(row["dt"] * row["max_velocity"] * 16 < 1.5 * 1.001);
}

TEST_CASE("The end is met exactly, with no sliver step", "[flow][device]") {
  const std::string time = GENERATE("time={end: 1.0001}", "time={end: 1.0001, dt: 0.02}");
  const Solution solution = solve(make_case(cavity_yaml, {time, "output.history.every_steps=1"}));
  CHECK(solution.state.clock.time == 1.0001);
  const auto [shortest, longest] = std::ranges::minmax(solution.rows, {}, [](const History& row) { return row["dt"]; });
  CHECK(shortest["dt"] > 0.6 * longest["dt"]);
}

TEST_CASE("A fixed dt that divides the end is never changed", "[flow][device]") {
  const Solution solution = solve(make_case(cavity_yaml, {"time={end: 3, dt: 0.001}", "output.history.every_steps=1"}));
  CHECK(solution.state.clock.step == 3000);
  CHECK(std::ranges::count(solution.rows, 0.001, [](const History& row) { return row["dt"]; }) == 3001);
}

TEST_CASE("The steady test stops at the first step below it", "[flow][device]") {
  const Solution solution =
      solve(make_case(cavity_yaml, {"time={end: 100, steady: 1e-4}", "output.history.every_steps=1"}));
  REQUIRE(solution.status == Status::steady);
  CHECK(solution.rows.back()["rate_of_change"] < 1e-4);
  CHECK(solution.rows[solution.rows.size() - 2]["rate_of_change"] >= 1e-4);
  CHECK(solve(make_case(cavity_yaml, {"time={end: 100, steady: 1e-4}"})).state.clock.step == solution.state.clock.step);
  CHECK(solve(make_case(cavity_yaml, {"boundaries.y_max.velocity.0=sin(t)", "time.steady=1e-4"})).status ==
        Status::finished);
}

TEST_CASE("A blow-up is caught while it is finite", "[flow][device]") {
  const Solution solution = solve(make_case(
      vortex_yaml, {GENERATE("time={end: 100, dt: 1.5}", "time={end: 1e4, cfl: 8}"), "fluid.viscosity=1e-4"}));
  CHECK(solution.status == Status::diverged);
  CHECK(std::isfinite(solution.rows.back()["kinetic_energy"]));
}

}  // namespace millrace::test
