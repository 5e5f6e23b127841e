// The large-eddy models, and the noise that starts turbulence off.
#include <fmt/format.h>

#include <numbers>

#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {

TEST_CASE("In a plain shear only Smagorinsky's model acts, as its formula says", "[turbulence][device]") {
  const auto run = [](const std::string& model) {
    return solve(make_case(
        vortex_yaml,
        {"parameters.N=4", "domain.y.cells=128", "fluid.viscosity=0", "initial.velocity=[sin(y), 0, 0]",
         "scalars.c={diffusivity: 0, initial: sin(y)}", "turbulence=" + model, "time={dt: 1e-4, max_steps: 1}"}));
  };
  const double pi = std::numbers::pi;
  const double length_squared = std::pow(0.2 * std::cbrt(pi / 2 * pi / 2 * pi / 64), 2);
  const Solution solution = run("{model: smagorinsky, constant: 0.2, prandtl: 0.5}");
  CHECK_THAT(solution.rows[0]["dissipation"], WithinRel(length_squared * 4 / (3 * pi), 2e-3));
  const auto decayed = [&](double factor) {
    return fmt::format("sin(y)*(1 - 2*{}*t*abs(cos(y)))", factor * length_squared);
  };
  CHECK(velocity_error(solution, {decayed(1), "0", "0"}) < 0.06 * length_squared * 1e-4);
  CHECK(scalar_error(solution, decayed(2)) < 0.12 * length_squared * 1e-4);
  for (const char* model : {"{model: wale}", "{model: vreman}"}) CHECK(run(model).rows[0]["dissipation"] < 1e-15);
}

TEST_CASE("In a vortex each model gives the dissipation of its formula", "[turbulence][device]") {
  // Here the gradient is [[a, -b], [b, -a]] with a = cos x cos y and b = sin x sin y, so its square is (a^2 - b^2) I.
  constexpr int n = 128;
  const double h = 2 * std::numbers::pi / n;
  const auto expected = [&](const auto& viscosity) {
    double sum = 0;
    for_each_index({n, n, 1}, [&](Int3 at) {
      const double a = std::cos((at[0] + 0.5) * h) * std::cos((at[1] + 0.5) * h);
      const double b = std::sin((at[0] + 0.5) * h) * std::sin((at[1] + 0.5) * h);
      sum += 4 * a * a * viscosity(a * a, b * b) * h * h;
    });
    return sum / (n * n);
  };
  const auto measured = [&](const std::string& model) {
    return solve(make_case(vortex_yaml, cells(n) + Settings{"domain.z=null", "boundaries.z=null", "fluid.viscosity=0",
                                                            "time={max_steps: 0}",
                                                            "initial.velocity=[sin(x)*cos(y), -cos(x)*sin(y)]",
                                                            "turbulence.model=" + model}))
        .rows[0]["dissipation"];
  };
  CHECK_THAT(measured("smagorinsky"),
             WithinRel(expected([](double aa, double) { return 0.17 * 0.17 * 2 * std::sqrt(aa); }), 2e-3));
  CHECK_THAT(
      measured("vreman"),
      WithinRel(expected([](double aa, double bb) { return 0.07 * std::abs(aa - bb) / std::sqrt(2 * (aa + bb)); }),
                2e-3));
  CHECK_THAT(measured("wale"), WithinRel(expected([](double aa, double bb) {
                                           const double d = 2.0 / 3 * (aa - bb) * (aa - bb);
                                           return 0.325 * 0.325 * std::pow(d, 1.5) /
                                                  (std::pow(2 * aa, 2.5) + std::pow(d, 1.25));
                                         }),
                                         2e-3));
}

TEST_CASE("Beside a body a model takes the energy that it reports, and no momentum", "[turbulence][device]") {
  const std::string model = GENERATE("smagorinsky", "wale", "vreman");
  const Settings settings{"domain.x={range: [0, 2*pi], cells: 19, stretch: {tanh: 0.8}}",
                          "fluid.viscosity=0",
                          "turbulence.model=" + model,
                          "bodies.ball={type: sphere, center: [3, 3, 3], radius: 1.3}",
                          "solver.tolerance=1e-12",
                          "scalars.c={diffusivity: 0, initial: 2 + sin(x + z)}",
                          "output.history.every_steps=1",
                          "initial.velocity.0=1 + sin(z)",
                          "time={dt: 0.001, max_steps: 0}"};
  const Solution start = solve(make_case(vortex_yaml, settings));
  const Solution end = solve(make_case(vortex_yaml, settings + "time.max_steps=1"));
  const Grid& grid = end.setup.problem.grid;
  double lost = 0;
  for_each_index(grid.cells(), [&](Int3 at) {
    lost += (start.state.centred(0, at) - end.state.centred(0, at)) * grid.cell_volume(at);
  });
  CHECK_THAT(lost / 0.001, WithinAbs(loads_of(end.rows[1])[0], 1e-7));
  CHECK_THAT(total(end), WithinRel(total(start), 1e-12));
  const Solution plain =
      solve(make_case(vortex_yaml, settings + Settings{"time.max_steps=1", "turbulence.model=none"}));
  CHECK_THAT((plain.rows[1]["kinetic_energy"] - end.rows[1]["kinetic_energy"]) / 0.001,
             WithinRel((end.rows[0]["dissipation"] + end.rows[1]["dissipation"]) / 2, 5e-3));
}

TEST_CASE("A large eddy viscosity limits the step", "[turbulence][device]") {
  const Solution solution = solve(make_case(vortex_yaml, {"turbulence={model: smagorinsky, constant: 3}",
                                                          "initial.noise.amplitude=1", "time={max_steps: 40}"}));
  CHECK(solution.status == Status::max_steps);
  CHECK(
      std::ranges::is_sorted(solution.rows, std::greater(), [](const History& row) { return row["kinetic_energy"]; }));
}

TEST_CASE("Noise has the rms speed that is asked for, whatever the grid and the order of axes",
          "[turbulence][device]") {
  const unsigned seed = GENERATE(range(0U, 8U));
  const std::string yaml = random_case(seed, {std::vector(2 + seed % 2, std::vector{9, 16, 21}), false, false});
  const Settings settings{"initial={noise: {amplitude: 0.3, seed: 5, wavelength: 0.8}}", "time.max_steps=0"};
  const Solution solution = solve(make_case(yaml, settings));
  // The projection would take energy from a field with any divergence.
  CHECK_THAT(solution.rows[0]["kinetic_energy"], WithinRel(0.3 * 0.3 / 2, 1e-12));
  CHECK(velocity_difference(
            solution, solve(make_case(yaml, settings + "solver.path=general"), {.kind = DeviceKind::cpu})) < 1e-12);
  CHECK(velocity_difference(solution, solve(make_case(yaml, settings + "initial.noise.seed=6"))) > 0.3);
}

TEST_CASE("Noise has the wavelength that is asked for", "[turbulence][device]") {
  const History row = solve(make_case(vortex_yaml, {"parameters.N=48", "fluid.viscosity=1", "time={max_steps: 0}",
                                                    "initial={noise: {amplitude: 1, wavelength: pi/2}}"}))
                          .rows[0];
  CHECK_THAT(std::sqrt(row["dissipation"] / (2 * row["kinetic_energy"])), WithinRel(4, 0.2));
}

}  // namespace millrace::test
