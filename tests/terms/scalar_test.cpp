// Scalars: exact solutions, and what they must conserve.
#include <fmt/format.h>

#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

const char* const annulus_yaml = R"(domain:
  x: {range: [-2.1, 2.13], cells: 64}
  y: {range: [-2.12, 2.1], cells: 64}
fluid: {viscosity: 1}
boundaries: {x: wall, y: wall}
bodies:
  inner: {type: cylinder, center: [0, 0], radius: 1}
  outer: {type: cylinder, center: [0, 0], radius: 2, invert: true}
scalars: {c: {diffusivity: 1, boundaries: {outer: {value: 0}}}}
time: {end: 10, steady: 1e-5}
)";

}  // namespace

TEST_CASE("A scalar is carried, diffused and fed at second order", "[scalars][device]") {
  const std::string scheme = GENERATE("central", "bounded");
  const auto error = [&](int n) {
    // The wave also feels a source, a given value and a given flux.
    const std::string exact = "sin(2*pi*(x - t))*exp(-0.2*pi^2*t) + y^2*t";
    const std::string scalar = fmt::format(
        "scalars.c={{diffusivity: 0.05, scheme: {}, initial: sin(2*pi*x), source: y^2 - 0.1*t, boundaries: {{y_min: "
        "{{value: {}}}, y_max: {{flux: 0.1*t}}}}}}",
        scheme, exact);
    return scalar_error(solve(make_case(cavity_yaml, cells(n) + Settings{scalar, "domain.y.stretch={tanh: 0.7}",
                                                                         "boundaries={x: periodic, y: slip}",
                                                                         "initial.velocity=[1, 0]", "time.end=0.5"})),
                        exact);
  };
  CHECK(error(64) < 3e-3);
  CHECK(std::log2(error(32) / error(64)) > (scheme == "central" ? 1.9 : 1.4));  // a limiter flattens the crests
}

TEST_CASE("An insulated box keeps its heat", "[scalars][device]") {
  const unsigned seed = GENERATE(1U, 2U, 4U, 5U, 7U, 8U);  // these bodies stand still
  const std::string yaml = random_case(seed, {std::vector(2 + seed % 2, std::vector{16, 21}), false});
  const Settings settings{random_bodies(seed, make_case(yaml).problem.grid),
                          fmt::format("scalars.c={{diffusivity: 0.01, initial: 2 + sin(5*x + 3*y), scheme: {}}}",
                                      seed < 5 ? "central" : "bounded")};
  CAPTURE(yaml, settings);
  const Solution before = solve(make_case(yaml, settings + Settings{"time={max_steps: 0}"}));
  const Solution after = solve(make_case(yaml, settings + Settings{"time={max_steps: 40}"}));
  CHECK(scalar_error(after, "2 + sin(5*x + 3*y)") > 0.1);
  CHECK_THAT(total(after), WithinRel(total(before), 1e-12));
}

TEST_CASE("The bounded scheme makes no new extremes", "[scalars][device]") {
  const auto excess = [](const std::string& scheme, double diffusivity) {
    const std::string scalar = fmt::format(
        "scalars.c={{diffusivity: {}, scheme: {}, initial: sin(x)*sin(2*y)*cos(z) > 0.2}}", diffusivity, scheme);
    return scalar_error(solve(make_case(vortex_yaml, {scalar, "domain.y.stretch={tanh: 1}", "time.end=3"})), "0.5") -
           0.5;
  };
  CHECK(excess("bounded", 0) < 1e-10);
  CHECK(excess("bounded", 0.05) < 1e-10);
  CHECK(excess("central", 0) > 0.1);
  CHECK(make_case(cavity_yaml, {"scalars.c={diffusivity: 0, scheme: bounded}"}).time.cfl == 0.5);
}

TEST_CASE("A layered fluid stays at rest around a body", "[scalars][device]") {
  const Solution solution = solve(make_case(
      cavity_yaml, cells(32) + Settings{"boundaries={x: wall, y: wall}",
                                        "bodies.ball={type: sphere, center: [0.43, 0.52], radius: 0.2}",
                                        "scalars.c={diffusivity: 0, initial: y, buoyancy: [0, 1]}", "time.end=20"}));
  for (const History& row : solution.rows) CHECK(row["max_velocity"] < 1e-6);
}

TEST_CASE("Conduction between cylinders follows the logarithm", "[scalars][device]") {
  const Solution solution = solve(make_case(annulus_yaml, {"scalars.c.boundaries.inner={value: 1}"}));
  CHECK(scalar_error(solution, "1 - log(hypot(x, y))/log(2)") < 1e-3);
  const std::vector<double> fluxes = columns_with(solution.rows.back(), ".flux.");
  CHECK_THAT(fluxes[4], WithinRel(1 / std::log(2), 0.01));
  CHECK_THAT(fluxes[5], WithinRel(-0.5 / std::log(2), 0.01));

  // A given flux acts over the true area, though it enters through steps.
  const Solution heated = solve(make_case(annulus_yaml, {"scalars.c.boundaries.inner={flux: 1}"}));
  CHECK_THAT(columns_with(heated.rows.back(), ".flux.")[4], WithinRel(1, 1e-12));
  CHECK_THAT(columns_with(heated.rows.back(), ".flux.")[5], WithinRel(-0.5, 0.01));
  CHECK(scalar_error(heated, "log(2/hypot(x, y))") < 0.05);
}

TEST_CASE("What an inflow and a body bring, the outflow takes", "[scalars][device]") {
  const Solution solution = solve(make_case(
      cavity_yaml,
      {"boundaries={x_min: {type: inflow, velocity: [1, 0]}, x_max: outflow, y: wall}", "fluid.viscosity=0.05",
       "bodies.pin={type: box, min: [0.3, 0.3], max: [0.55, 0.55]}",
       "scalars.c={diffusivity: 0.05, boundaries: {x_min: {value: 1}, y_max: {flux: 0.25}, pin: {flux: 0.5}}}",
       "time={end: 100, steady: 1e-9}"}));
  const std::vector<double> fluxes = columns_with(solution.rows.back(), ".flux.");
  CHECK(fluxes[2] == 0);
  CHECK_THAT(fluxes[3], WithinAbs(0.25, 1e-12));
  CHECK_THAT(fluxes[0] + fluxes[1] + 0.25 + 0.5, WithinAbs(0, 1e-7));
}

TEST_CASE("Convection sets in at the critical Rayleigh number", "[scalars][device]") {
  const auto growth = [](double rayleigh) {
    const Solution solution = solve(
        make_case(cavity_yaml, {"domain={x: {range: [0, 2*pi/3.117], cells: 32}, y: {range: [0, 1], cells: 32}}",
                                "fluid.viscosity=1", "boundaries={x: periodic, y: wall}", "time.end=0.8",
                                fmt::format("scalars.c={{diffusivity: 1, initial: -y + 1e-6*cos(3.117*x)*sin(pi*y), "
                                            "buoyancy: [0, {}], boundaries: {{y: {{value: -y}}}}}}",
                                            rayleigh)}));
    return solution.rows.back()["kinetic_energy"] / solution.rows[solution.rows.size() / 2]["kinetic_energy"];
  };
  CHECK(growth(0.99 * 1707.76) < 1);
  CHECK(growth(1.01 * 1707.76) > 1);
}

TEST_CASE("Scalars and the frame's terms do not depend on the order of the axes", "[scalars][device]") {
  const unsigned seed = GENERATE(range(0U, 10U));
  const bool flat = seed % 2 == 0;
  const std::string yaml = random_case(seed, {std::vector(flat ? 2 : 3, std::vector{9, 16, 21})});
  const Case plain = make_case(yaml);
  std::string conditions;
  for (int face = 0; face < face_count; ++face) {
    if (plain.problem.is_boundary(face)) conditions += fmt::format("{}: {{value: x - y*t}}, ", face_names[face]);
  }
  Settings settings{
      fmt::format(
          "scalars.c={{diffusivity: 0.03, initial: sin(3*x + y), source: x*cos(t), buoyancy: {}, boundaries: {{{}}}}}",
          flat ? "[1, 2]" : "[1, 2, 3]", conditions),
      flat ? "forcing={rotation: 2, drag: 1}" : "forcing={rotation: [1, -2, 3], drag: 1}", "solver.tolerance=1e-13"};
  if (seed >= 6) settings.push_back(random_bodies(seed, plain.problem.grid));
  CAPTURE(yaml, settings);
  const Solution general = solve(make_case(yaml, settings + Settings{"solver.path=general"}));
  const Solution tuned = solve(make_case(yaml, settings));
  CHECK(velocity_difference(tuned, general) < 1e-10);
  CHECK_THAT(total(tuned), WithinAbs(total(general), 1e-10));
  for (std::size_t i = 0; i < columns_with(general.rows.back(), ".flux.").size(); ++i)
    CHECK_THAT(columns_with(tuned.rows.back(), ".flux.")[i],
               WithinAbs(columns_with(general.rows.back(), ".flux.")[i], 1e-9));
}

TEST_CASE("The reader names a scalar's mistakes", "[scalars]") {
  const auto read = [](const std::string& scalar, const std::string& faces = "boundaries.x=wall") {
    return make_case(cavity_yaml, {faces, "scalars.c=" + scalar});
  };
  CHECK_THROWS_WITH(read("{}"), says("diffusivity"));
  CHECK_THROWS_WITH(read("{diffusivity: 1, boundaries: {x_mn: {value: 1}}}"), says("did you mean 'x_min'"));
  CHECK_THROWS_WITH(read("{diffusivity: 1, boundaries: {x: {value: 1, flux: 1}}}"), says("cannot be given together"));
  CHECK_THROWS_WITH(read("{diffusivity: 1, boundaries: {x: {value: 1}}}", "boundaries.x=periodic"), says("periodic"));
  CHECK_THROWS_WITH(read("{diffusivity: 1}", "boundaries.x={type: inflow, velocity: [1, 0]}"), says("needs a value"));
  CHECK_THROWS_WITH(solve(read("{diffusivity: 1, initial: log(x - 0.5)}")), says("not finite"));
}

}  // namespace millrace::test
