// The loads in driven periodic flows, and on several bodies together.
#include <fmt/format.h>

#include <numbers>

#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/meshes.hpp"

namespace millrace::test {
namespace {

const char* const lattice_yaml = R"(parameters: {N: 24}
domain:
  x: {range: [0, 1], cells: N}
  y: {range: [0, 1], cells: N}
fluid: {kinematic_viscosity: 1, density: 3}
boundaries: {x: periodic, y: periodic}
bodies: {pin: {type: cylinder, center: [0.5, 0.47], radius: 0.3}}
time: {end: 5, steady: 1e-7}
)";

}  // namespace

TEST_CASE("A body in a periodic box takes the mean pressure gradient times the whole volume", "[bodies][device]") {
  const std::string forcing =
      GENERATE("{acceleration: [2, 0]}", "{acceleration: ['2*min(1, 50*t)', 0]}", "{bulk_velocity: {x: 0.02}}");
  const std::string centre = GENERATE("[0.5, 0.47]", "[0.1, 0.97]");
  CAPTURE(forcing, centre);
  const History row = solve(make_case(lattice_yaml, {"forcing=" + forcing, "bodies.pin.center=" + centre})).rows.back();
  const double gradient = forcing.starts_with("{bulk") ? row["forcing.x"] : 2;
  CHECK_THAT(row["pin.fx"], WithinRel(3 * gradient, 1e-6));
  CHECK(std::abs(row["pin.mz"]) < 2e-3 * row["pin.fx"]);
}

// Zick & Homsy (1982), for a simple cubic array in Stokes flow.
TEST_CASE("An array of spheres has the published drag, also as voxels", "[methods][device]") {
  using std::numbers::pi;
  const auto [fraction, drag, is_image] =
      GENERATE(table<double, double, bool>({{0.064, 2.810, false}, {0.125, 4.292, true}, {0.343, 15.40, false}}));
  CAPTURE(fraction);
  const double radius = std::cbrt(3 * fraction / (4 * pi));
  const ScratchFolder folder;
  write_text(folder.path() / "ball.npy", npy_bytes({64, 64, 64}, [&](Int3 at) {
               return std::hypot(at[0] - 31.5, at[1] - 31.5, at[2] - 31.5) < 64 * radius;
             }));
  const std::string ball = is_image
                               ? fmt::format("type: voxels, spacing: 1/64, file: '{}/ball.npy'", folder.path().string())
                               : fmt::format("type: sphere, center: [0.5, 0.5, 0.5], radius: {}", radius);
  const Settings settings{"domain.z={range: [0, 1], cells: N}", "boundaries.z=periodic",
                          "bodies={ball: {" + ball + "}}", "forcing.bulk_velocity={x: 0.01}", "time.steady=1e-4"};
  const double force = solve(make_case(lattice_yaml, settings)).rows.back()["ball.fx"];
  CHECK_THAT(force / (6 * pi * 3 * radius * 0.01), WithinRel(drag, 0.02));
}

TEST_CASE("A total is the load on its bodies about one centre", "[bodies][device]") {
  const std::string reference = "reference: {velocity: 2, area: 0.3, center: [0.2, 0.1], drag: [1, 1]}";
  const Settings settings{
      "bodies={a: {type: box, min: [0.1, 0.1], max: [0.3, 0.4], " + reference +
          "}, other: {type: cylinder, center: [0.3, 0.8], radius: 0.1}, b: {type: cylinder, center: [0.7, 0.5], "
          "radius: 0.15}}",
      "output.totals={pair: {bodies: [b, a], " + reference + "}, plain: {bodies: [a, b]}, alone: {bodies: [b]}}",
      "forcing.acceleration=[1, 0.5]", "time={max_steps: 10}"};
  const History row = solve(make_case(lattice_yaml, settings)).rows.back();
  const double fx = row["a.fx"] + row["b.fx"];
  const double fy = row["a.fy"] + row["b.fy"];
  const double moment = row["a.mz"] + row["b.mz"] + 0.5 * row["b.fy"] - 0.4 * row["b.fx"];
  CHECK_THAT(row["pair.fx"], WithinRel(fx, 1e-12));
  CHECK_THAT(row["pair.mz"], WithinRel(moment, 1e-10));
  CHECK_THAT(row["pair.cd"], WithinRel((fx + fy) / std::sqrt(2) / (3 * 4 * 0.3 / 2), 1e-12));
  CHECK_THAT(row["plain.mz"], WithinRel(moment - 0.275 * fy + 0.275 * fx, 1e-9));
  CHECK_THAT(row["alone.mz"], WithinAbs(row["b.mz"], 1e-14));
  CHECK_THROWS_WITH(make_case(lattice_yaml, {"output.totals.all={bodies: [pim]}"}), says("did you mean 'pin'"));
  CHECK_THROWS_WITH(make_case(lattice_yaml, {"output.totals.all={bodies: [pin, pin]}"}), says("listed twice"));
  CHECK_THROWS_WITH(make_case(lattice_yaml, {"output.totals.pin={bodies: [pin]}"}), says("has this name"));
}

}  // namespace millrace::test
