#include <fmt/format.h>

#include <numbers>

#include "tests/support/catch.hpp"
#include "tests/support/ducts.hpp"

namespace millrace::test {

TEST_CASE("Monitors give the exact values of a duct's flow", "[ducts][device]") {
  const Settings settings{
      "parameters.N=32",
      "time.end=3",
      "boundaries.x_max={type: pressure, value: 7}",
      "domain.x.stretch={tanh: 0.7}",
      "zones.spot={type: sphere, center: [1, 0.5], radius: 0.3}",
      ("scalars.c={diffusivity: 0.1, initial: 300 + y, boundaries: {x_min: {value: 300 + y}, y_min: {flux: -0.1}, "
       "y_max: {value: 301}}}"),
      ("output.monitors={throat: {integral: u, at: {x: 0.77}}, lower: {integral: u, at: {x: 0.77}, within: {y: [0, "
       "0.5]}}, enstrophy: {mean: vorticity^2/2}, peak: {max: speed}, least: {min: -u*t}, shear: {mean: ddy(u), at: "
       "y_min}, fall: {mean: ddx(p)}, middle: {mean: p, at: {x: 1}}, base: {mean: c, at: y_min}, rise: {mean: ddy(c), "
       "within: spot}, area: {integral: 1, within: spot}, part: {integral: x, within: {x: [0.1, 0.33]}}, entry: "
       "{integral: u*c, at: x_min}}")};
  const History row =
      last_row(duct_yaml, settings + GENERATE(as<std::string>(), "solver.path=auto", "solver.path=general"));
  CHECK_THAT(row["throat"], WithinRel(1, 1e-11));
  CHECK_THAT(row["entry"], WithinRel(300.5, 1e-11));
  for (const auto& [name, value] : std::map<std::string, double>{{"lower", 0.5},
                                                                 {"enstrophy", 6},
                                                                 {"peak", 1.5},
                                                                 {"least", -4.5},
                                                                 {"shear", 6},
                                                                 {"fall", -2.4},
                                                                 {"middle", 9.4},
                                                                 {"rise", 1},
                                                                 {"area", 0.09 * std::numbers::pi},
                                                                 {"part", 0.04945}}) {
    CAPTURE(name);
    CHECK_THAT(row[name], WithinRel(value, 0.01));
  }
  CHECK_THAT(row["base"], WithinAbs(300, 1e-3));
}

TEST_CASE("Monitors follow a case whose axes the solver reorders, and see a body's surface", "[ducts][device]") {
  const Settings settings{
      "time.end=0",
      "domain.x.stretch={tanh: 0.5}",
      "parameters.N=32",
      "boundaries.x=slip",
      "boundaries.z=slip",
      "scalars.c={diffusivity: 1, initial: 2*x + 3*z, boundaries: {ball: {value: 5 + z}}}",
      "bodies.ball={type: sphere, center: [3, 3, 3], radius: 1.2}",
      ("output.monitors={skin: {integral: 1, at: ball}, top: {max: c, at: ball}, slope: {mean: ddx(c) - ddz(c)}, "
       "swirl: {mean: w^2 + (ddx(v) - ddy(u))^2, within: {y: [0, 2]}}, cut: {mean: x + 10*z, at: {y: 0.5}}}")};
  const History tuned = last_row(vortex_yaml, settings);
  CHECK_THAT(tuned["skin"], WithinRel(4 * std::numbers::pi * 1.44, 0.02));
  CHECK_THAT(tuned["top"], WithinRel(9.2, 0.01));
  CHECK_THAT(tuned["slope"], WithinRel(-1, 0.01));
  const History general = last_row(vortex_yaml, settings + "solver.path=general");
  CHECK_THAT(tuned["swirl"], WithinRel(general["swirl"], 1e-4));
  CHECK_THAT(tuned["cut"], WithinRel(11 * std::numbers::pi, 1e-9));
}

TEST_CASE("A monitor's pressure is the mean over the last step, with or without probes", "[ducts][device]") {
  // The decaying vortex has the peak pressure exp(-4 nu t) / 2, here at a cell's centre.
  const std::string yaml =
      R"yaml(domain: {x: {range: [-pi/64, 127*pi/64], cells: 64}, y: {range: [-pi/64, 127*pi/64], cells: 64}}
fluid: {viscosity: 0.05}
boundaries: {x: periodic, y: periodic}
initial: {velocity: [sin(x)*cos(y), -cos(x)*sin(y)]}
time: {dt: 0.02, max_steps: 20}
output: {history: {every_steps: 10}, monitors: {peak: {max: p}}}
)yaml";
  const Solution solution =
      solve(make_case(yaml, {GENERATE(as<std::string>(), "output.probes=null", "output.probes.a=[1, 1]")}));
  CHECK_THAT(solution.rows[0]["peak"], WithinRel(0.5, 0.005));
  CHECK_THAT(solution.rows[1]["peak"] / solution.rows[0]["peak"], WithinRel(std::exp(-0.2 * 0.19), 2e-4));
}

TEST_CASE("A monitor that cannot work says why", "[ducts]") {
  const auto [monitor, cause] =
      GENERATE(table<std::string, std::string>({{"m={mean: u, within: {x: [5, 6]}}", "no fluid where it lies"},
                                                {"m={mean: u, at: {x: 5}}", "outside"},
                                                {"m={mean: u, at: inlet}", "unknown value 'inlet'"},
                                                {"m={mean: u, max: u}", "mean"},
                                                {"m={mean: sped}", "did you mean 'speed'"},
                                                {"dissipation={mean: u}", "has this column already"}}));
  CHECK_THROWS_WITH(start_case(duct_yaml, {"output.monitors." + monitor}), says(cause));
}

}  // namespace millrace::test
