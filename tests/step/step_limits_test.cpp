// An adaptive step follows all that can change the flow.
#include <fmt/format.h>

#include <numbers>

#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

const char* const still_box = R"(domain:
  x: {range: [0, 1], cells: 16}
  y: {range: [0, 1], cells: 16}
fluid: {viscosity: 1e-6}
boundaries: {x: periodic, y: periodic}
time: {end: 10}
output: {probes: {a: [0.2, 0.5]}}
)";

History end_of(const Settings& settings) {
  const Solution solution = solve(make_case(still_box, settings));
  REQUIRE(solution.status == Status::finished);
  return solution.rows.back();
}

/// A pulse whose integral over time is one, at a seeded place in a run of a thousand.
std::string random_pulse(unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> share;
  const double start = 10 + 980 * share(random);
  const double length = std::pow(10, 3 * share(random) - 3);
  const auto forms =
      std::to_array<std::string>({fmt::format("if(t > {0} and t < {0} + {1}, 1/{1}, 0)", start, length),
                                  fmt::format("((t >= {0}) - (t >= {0} + {1}))/{1}", start, length),
                                  fmt::format("exp(-((t - {0})/{1})^2)/{1}/sqrt(pi)", start, length),
                                  fmt::format("max(0, 1 - abs(t - {0})/{1})/{1}", start, length),
                                  fmt::format("if(x > -1 and t > {0} and t < {0} + {1}, 1/{1}, 0)", start, length),
                                  fmt::format("exp(0*x - ((t - {0})/{1})^2)/{1}/sqrt(pi)", start, length)});
  return forms.at(seed % forms.size());
}

}  // namespace

TEST_CASE("No pulse is stepped over, wherever it starts", "[flow][device]") {
  const unsigned seed = GENERATE(range(0U, 24U));
  const std::string pulse = random_pulse(seed);
  CAPTURE(pulse);
  const std::string dye = "scalars.dye.diffusivity=1e-6";
  CHECK_THAT(end_of({"time.end=1000", dye, "scalars.dye.source=" + pulse})["a.dye"], WithinRel(1.0, 0.01));
  CHECK_THAT(end_of({"time.end=1000", fmt::format("forcing.acceleration=['1e-4*({})', 0]", pulse)})["a.u"],
             WithinRel(1e-4, 0.01));
  const Solution heated = solve(
      make_case(still_box, {"time.end=1000", dye, "boundaries.y=slip", "scalars.dye.boundaries.y_min.flux=" + pulse}));
  CHECK_THAT(total(heated), WithinRel(1.0, 0.01));
}

TEST_CASE("A squirt through an inflow arrives, wherever it starts", "[flow][device]") {
  const double start = GENERATE(0.0, 5.0, 37.123, 98.5);
  const Solution solution =
      solve(make_case(still_box, {fmt::format("boundaries={{x_min: {{type: inflow, velocity: ['if(t > {0} and t < {0} "
                                              "+ 1, 0.5, 0)', 0]}}, x_max: outflow, y: slip}}",
                                              start),
                                  "scalars.dye={diffusivity: 1e-6, scheme: bounded, boundaries: {x_min: {value: 1}}}",
                                  "time.end=100"}));
  CHECK_THAT(total(solution), WithinRel(0.5, 0.01));
  CHECK(solution.rows.back()["a.dye"] > 0.98);
}

TEST_CASE("A quick oscillation is followed, however weak", "[flow][device]") {
  const std::string force =
      GENERATE("0.1*cos(20*pi*t)", "0.1*cos(20*pi*t + 1e-9*x)", "0.1*cos(20*pi*t) + 1e3*(t > 11)");
  const Solution solution =
      solve(make_case(still_box, {"forcing.acceleration=[" + force + ", 0]", "output.history.every_steps=1"}));
  double worst = 0;
  for (const History& row : solution.rows) {
    const double rate = 20 * std::numbers::pi;
    worst = std::max(worst, std::abs(row["a.u"] - 0.1 / rate * std::sin(rate * row["time"])));
  }
  CHECK(worst < 1e-5);
  CHECK(solution.state.clock.step < 6000);
}

TEST_CASE("A run with a timetable resumes with the same bits", "[flow][device]") {
  const Case setup = make_case(still_box, {"forcing.acceleration=['sin(2*pi*y)*(mod(t, 3) < 0.1)', 0.01*sin(t)]"});
  const Solution whole = solve(setup);
  const Solution resumed = solve_with_resume(setup, GENERATE(3, 20, 41));
  CHECK(velocity_difference(whole, resumed) == 0);
  CHECK(whole.state.clock.step == resumed.state.clock.step);
}

TEST_CASE("A flow that a heater or a small force starts from rest is as with a short fixed step", "[flow][device]") {
  const Settings air{"domain={x: {range: [0, 3], cells: 32}, y: {range: [0, 3], cells: 32}}", "fluid.viscosity=1.5e-5",
                     "boundaries={x: wall, y: wall}", "turbulence.model=vreman"};
  const std::string heat = "scalars.T={diffusivity: 2e-5, scheme: bounded, buoyancy: [0, 9.81/293], ";
  const Settings driven = GENERATE_COPY(
      air + (heat + "source: '20*exp(-((x - 2)^2 + (y - 0.5)^2)/0.04)'}"),
      air + (heat + "boundaries: {x_min: {flux: 0.083}}}"),
      air + (heat + "source: '(t > 6)*80*exp(-((x - 2)^2 + (y - 0.5)^2)/0.04)'}"),
      Settings{"domain={x: {range: [0, 1], cells: 64}, y: {range: [0, 1], cells: 64}}", "fluid.viscosity=1e-4",
               "time.end=1", "forcing.acceleration=['10*tanh(t)*exp(-((x - 0.53)^2 + (y - 0.47)^2)/0.01^2)', 0]"});
  CAPTURE(driven);
  const double fine_dt = make_case(still_box, driven).time.end / 1000;
  CHECK_THAT(end_of(driven)["kinetic_energy"],
             WithinRel(end_of(driven + fmt::format("time.dt={}", fine_dt))["kinetic_energy"], 0.02));
}

TEST_CASE("Rotation keeps a current's energy, and drag takes it at the exact rate", "[flow][device]") {
  const Settings ocean{"domain={x: {range: [0, 1e5], cells: 16}, y: {range: [0, 1e5], cells: 16}}",
                       "initial.velocity=[0.1, 0]"};
  CHECK_THAT(end_of(ocean + Settings{"forcing.rotation=5e-5", "time.end=20*pi/1e-4"})["kinetic_energy"],
             WithinRel(0.005, 0.01));
  CHECK_THAT(end_of(ocean + Settings{"forcing.drag=1", "time.end=5"})["a.u"], WithinRel(0.1 * std::exp(-5), 0.003));
  const History along_axis =
      solve(make_case(
                vortex_yaml,
                {"domain={x: {range: [0, 1], cells: 8}, y: {range: [0, 1], cells: 8}, z: {range: [0, 1], cells: 32}}",
                 "fluid.viscosity=1e-5", "initial={velocity: [0, 0, 1], noise: {amplitude: 1e-3, wavelength: 0.25}}",
                 "forcing.rotation=[0, 0, 15]", "time={end: 3}"}))
          .rows.back();
  CHECK_THAT(along_axis["kinetic_energy"], WithinAbs(0.5, 1e-6));
}

TEST_CASE("time.max_dt bounds an adaptive step", "[flow][device]") {
  CHECK(end_of({"time.max_dt=0.25"})["step"] == 40);
  CHECK_THROWS_WITH(make_case(still_box, {"time.max_dt=0.25", "time.dt=0.1"}),
                    says("time.max_dt") && says("fixes the step"));
}

TEST_CASE("The steady test waits until all that is given has stopped changing", "[flow][device]") {
  const std::string time = GENERATE("time={end: 500, steady: 1e-5}", "time={steady: 1e-5}");
  const std::string lid =
      GENERATE("0.5*(1 + tanh(4*(t - 3)))", "t > 150", "if(t < 120, 0.3, 1)", "1 - exp(-t^2)", "x + 9 < t");
  const auto steady = [&](const std::string& speed) {
    const Solution solution =
        solve(make_case(cavity_yaml, {time, "fluid.viscosity=0.05", "boundaries.y_max.velocity=['" + speed + "', 0]"}));
    CHECK(solution.status == Status::steady);
    return solution.rows.back()["kinetic_energy"];
  };
  CAPTURE(time, lid);
  CHECK_THAT(steady(lid), WithinRel(steady("1"), 1e-3));
}

}  // namespace millrace::test
