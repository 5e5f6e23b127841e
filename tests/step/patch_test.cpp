// Patches on the faces of the box.
#include <fmt/format.h>

#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {

TEST_CASE("Patches that tile a face act as a face of their kind", "[flow][device]") {
  const std::string inflow = "type: inflow, velocity: [y*(1 - y)*(1 + t), 0.1]";
  const std::string extra = GENERATE("name=plain", "bodies.pin={type: cylinder, center: [0.4, 0.55], radius: 0.17}");
  const Settings settings{extra, "solver.tolerance=1e-13", "time={dt: 0.01, end: 0.2}"};
  const Solution whole = solve(make_case(
      cavity_yaml, settings + ("boundaries={x_min: {" + inflow + "}, x_max: outflow, y_min: slip, y_max: wall}")));
  const Solution tiled = solve(make_case(
      cavity_yaml,
      settings +
          fmt::format(
              "boundaries={{x_min: {{type: wall, patches: {{a: {{y: [0, 0.25], {0}}}, b: {{y: [0.25, 1], {0}}}}}}}, "
              "x_max: {{type: wall, patches: {{c: {{type: outflow}}}}}}, y_min: {{type: outflow, patches: {{d: {{type: "
              "slip}}}}}}, "
              "y_max: {{type: slip, patches: {{e: {{type: wall}}}}}}}}",
              inflow)));
  CHECK(velocity_difference(tiled, whole) < 1e-12);
  CHECK(pressure_difference(tiled, whole) < 1e-9);
  CHECK_THAT(columns_with(tiled.rows.back(), ".shear_").at(0),
             WithinRel(columns_with(whole.rows.back(), ".shear_").at(0), 1e-10));
}

TEST_CASE("A room passes on what its inlet brings, through its outlet alone, and keeps its symmetry",
          "[flow][device]") {
  const std::string extra = GENERATE("name=plain", "time.diffusion=implicit",
                                     "bodies.desk={type: box, min: [0.8, -1, 0.3], max: [1.2, 0.4, 0.7]}");
  const char* const room = R"(domain:
  x: {range: [0, 2], cells: 13}
  y: {range: [0, 1], cells: 8}
  z: {range: [0, 1], cells: 8}
fluid: {viscosity: 0.1}
boundaries:
  x: wall
  y: wall
  z: wall
  y_max: {type: wall, patches: {inlet: {x: [0, 4/13], z: [0.25, 0.75], type: inflow, velocity: [0, -1, 0]}}}
  x_min: {type: wall, patches: {outlet: {y: [0, 0.25], z: [0.125, 0.875], type: outflow}}}
scalars: {c: {diffusivity: 0.5, initial: 3, boundaries: {inlet: {value: 3}}}}
solver: {tolerance: 1e-12}
time: {end: 0.5}
)";
  const Solution solution = solve(make_case(room, {extra}));
  const std::vector<double> fluxes = columns_with(solution.rows.back(), ".flux.");
  CHECK_THAT(fluxes.back(), WithinAbs(3, 1e-9));
  CHECK_THAT(fluxes[fluxes.size() - 2], WithinAbs(-3 * (4.0 / 13 * 0.5) / (0.25 * 0.75), 1e-9));
  for (int face = 0; face < face_count; ++face) CHECK(fluxes[face] == 0);
  CHECK(solution.rows.back()["max_divergence"] < 1e-9);
  double asymmetry = 0;
  for_each_index({13, 8, 4}, [&](Int3 at) {
    asymmetry += std::abs(solution.state.centred(0, at) - solution.state.centred(0, {at[0], at[1], 7 - at[2]}));
  });
  CHECK(asymmetry < 1e-8);
  CHECK_THROWS_WITH(make_case(room, {"scalars.c.boundaries={}"}), says("inlet is an inflow, so it needs a value"));
}

}  // namespace millrace::test
