// Implicit diffusion: its order, its stability, and what it shares with the explicit kind.
#include <fmt/format.h>

#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

/// With a value on every face.
std::string warm_scalar(const Problem& problem, const std::string& diffusivity, const std::string& value) {
  std::string conditions;
  for (int face = 0; face < face_count; ++face) {
    if (problem.is_boundary(face)) conditions += fmt::format("{}: {{value: {}}}, ", face_names[face], value);
  }
  return fmt::format("scalars.c={{diffusivity: {}, initial: sin(x - y), boundaries: {{{}}}}}", diffusivity, conditions);
}

std::string any_case(unsigned seed, bool changing_faces = true) {
  return random_case(seed, {std::vector(2 + seed % 2, seed % 2 == 0 ? std::vector{13, 16, 32} : std::vector{9, 12, 16}),
                            true, changing_faces});
}

}  // namespace

TEST_CASE("Implicit diffusion is of second order in time, with every kind of face", "[implicit][device]") {
  const std::string ramp = "sin(2*t)^3";
  const std::string lid = "{type: wall, velocity: [sin(pi*x)^2*" + ramp + ", 0]}";
  const std::string inflow = "{type: inflow, velocity: [y*(1 - y)*" + ramp + ", 0]}";
  const Settings faces = GENERATE_COPY(
      Settings{"boundaries.y_max=" + lid, "domain.x.stretch={tanh: 1}"},
      Settings{"boundaries={x_min: " + inflow + ", x_max: outflow, y: wall}"},
      Settings{"boundaries={x_min: " + inflow + ", x_max: pressure, y: wall}"},
      Settings{"boundaries.y_max=" + lid, "boundaries.y_min={type: wall, patches: {a: {x: [0, 0.5], type: slip}}}"},
      Settings{"boundaries.y_max=" + lid, "boundaries.x=periodic", "domain.x.cells=4",
               "domain.y={range: [0, 1], cells: 16, stretch: {tanh: 1}}"});
  CAPTURE(faces);
  const auto run = [&](double dt) {
    return solve(
        make_case(cavity_yaml, faces + Settings{"fluid.viscosity=0.5",
                                                "scalars.c={diffusivity: 0.7, boundaries: {x_min: {value: y*" + ramp +
                                                    "}, y_max: {value: " + ramp + "}, y_min: {flux: t^3}}}",
                                                faces.size() == 4 ? "scalars.c.boundaries.x_min=null" : "name=order",
                                                fmt::format("time={{end: 0.64, dt: {}, diffusion: implicit}}", dt)}));
  };
  // At a wall, the projection's error keeps below its asymptote until dt nears the explicit limit.
  const double dt = 0.64 / std::floor(0.64 / Plan(run(0.64).setup).limits.explicit_diffusion);
  const Solution coarse = run(dt);
  const Solution middle = run(dt / 2);
  const Solution fine = run(dt / 4);
  CHECK(Plan(coarse.setup).diffusion.only_axis == (faces.size() == 4 ? 1 : -1));

  CHECK(std::log2(velocity_difference(coarse, middle) / velocity_difference(middle, fine)) > 1.85);
  CHECK(std::log2(scalar_difference(coarse, middle) / scalar_difference(middle, fine)) > 1.85);
}

TEST_CASE("Far above the explicit limit, a vortex and a shear layer converge at second order", "[implicit][device]") {
  const Settings flow =
      GENERATE(Settings{"boundaries={x: periodic, y: periodic}",
                        "initial.velocity=[0.1*sin(2*pi*x)*cos(2*pi*y), -0.1*cos(2*pi*x)*sin(2*pi*y)]"},
               Settings{"boundaries.x=periodic", "boundaries.y_max.velocity=[0.1*sin(30*t)^2, 0]"});
  const auto run = [&](double dt) {
    return solve(make_case(
        cavity_yaml,
        cells(96) + flow +
            Settings{"fluid.viscosity=0.5", fmt::format("time={{end: 0.08, dt: {}, diffusion: implicit}}", dt)}));
  };
  const Solution middle = run(0.004);
  CHECK(Plan(middle.setup).limits.explicit_diffusion < 0.004 / 80);
  CHECK_THAT(std::log2(velocity_difference(run(0.008), middle) / velocity_difference(middle, run(0.002))),
             WithinAbs(2, 0.15));
}

TEST_CASE("With short steps, implicit diffusion gives what explicit diffusion does", "[implicit][device]") {
  const unsigned seed = GENERATE(range(0U, 16U));
  const std::string yaml = any_case(seed);
  const Problem problem = make_case(yaml).problem;
  Settings settings{warm_scalar(problem, "0.03", "sin(x - y + 3*t)"), "solver.tolerance=1e-10"};
  // Where a body cuts a pressure face, the two close the equations differently.
  if (seed >= 10 && !problem.has_face(FaceKind::pressure)) settings.push_back(random_bodies(seed, problem.grid));
  CAPTURE(yaml, settings);
  const auto difference = [&](double dt) {
    const Settings timed = settings + fmt::format("time={{end: 0.02, dt: {}}}", dt);
    const Solution a = solve(make_case(yaml, timed));
    const Solution b = solve(make_case(yaml, timed + "time.diffusion=implicit"));
    const Solution general = solve(make_case(yaml, timed + Settings{"time.diffusion=implicit", "solver.path=general"}));
    CHECK(velocity_difference(b, general) < (seed >= 10 ? 1e-8 : 1e-11));
    return std::max(velocity_difference(a, b), scalar_difference(a, b));
  };
  const double coarse = difference(0.002);
  CHECK(coarse < 0.05);
  CHECK(difference(0.0005) < coarse / 2.5);
}

TEST_CASE("Implicit diffusion is stable at a hundred times the explicit limit", "[implicit][device]") {
  const unsigned seed = GENERATE(range(0U, 18U));
  const std::string yaml = any_case(seed, false);
  const Problem problem = make_case(yaml).problem;
  Settings settings{"fluid.viscosity=50", warm_scalar(problem, "50", "sin(x + y)")};
  if (seed >= 9) settings.push_back(random_bodies(seed, problem.grid));
  const double limit = Plan(make_case(yaml, settings)).limits.explicit_diffusion;
  settings.push_back(fmt::format("time={{max_steps: 60, dt: {}, diffusion: implicit}}", 100 * limit));
  CAPTURE(yaml, settings);
  const Solution solution = solve(make_case(yaml, settings));
  CHECK(solution.status == Status::max_steps);
  CHECK(solution.rows.back()["max_velocity"] < 10);
  CHECK(solution.rows.back()["rate_of_change"] * 100 * limit < 0.03);
  CHECK(scalar_error(solution, "0") < 1.01);
}

TEST_CASE("Implicit diffusion reaches the explicit steady state and forces in far fewer steps", "[implicit][device]") {
  const std::string obstacle = GENERATE("name=empty", "bodies.pin={type: cylinder, center: [0.4, 0.55], radius: 0.17}",
                                        "bodies.plate={type: box, min: [0.2, 0.495], max: [0.7, 0.505]}");
  const Settings settings =
      cells(24) + Settings{obstacle, "fluid.viscosity=1", "time={steady: 1e-7}", "solver.tolerance=1e-11",
                           "scalars.c={diffusivity: 2, boundaries: {y: {value: x*y}, x_min: {flux: 1}}}"};
  CAPTURE(obstacle);
  const Solution slow = solve(make_case(cavity_yaml, settings));
  const Solution fast = solve(make_case(cavity_yaml, settings + "time.diffusion=implicit"));
  CHECK(fast.state.clock.step * 10 < slow.state.clock.step);
  CHECK(velocity_difference(fast, slow) < 1e-6);
  CHECK(scalar_difference(fast, slow) < 1e-6);
  CHECK(pressure_difference(fast, slow) < 1e-4);
  for (int i = 0; fast.state.solid && i < load_count; ++i)
    CHECK_THAT(loads_of(fast.rows.back())[i], WithinAbs(loads_of(slow.rows.back())[i], 1e-4));
}

TEST_CASE("With implicit diffusion an insulated box keeps its heat, and the bounded scheme its bounds",
          "[implicit][device]") {
  const std::string obstacle = GENERATE("name=empty", "bodies.pin={type: cylinder, center: [0.4, 0.55], radius: 0.17}");
  const std::string scheme = GENERATE("central", "bounded");
  const Settings settings =
      cells(24) + Settings{obstacle, "domain.x.stretch={tanh: 1.5}", "solver.tolerance=1e-13",
                           "scalars.c={diffusivity: 0.3, initial: x < 0.3, scheme: " + scheme + "}"};
  const Solution start = solve(make_case(cavity_yaml, settings + "time={max_steps: 0}"));
  const Solution end = solve(make_case(cavity_yaml, settings + "time={max_steps: 6, dt: 0.004, diffusion: implicit}"));
  CHECK_THAT(total(end), WithinRel(total(start), 1e-12));
  CHECK(scalar_difference(start, end) > 0.3);
  if (scheme == "bounded") CHECK(scalar_error(end, "0.5") < 0.5 + 1e-10);
}

TEST_CASE("An adaptive implicit step follows a fluid at rest that only conducts", "[implicit][device]") {
  const Solution solution = solve(
      make_case(cavity_yaml,
                cells(32) + Settings{"boundaries={x: wall, y: wall}", "time={end: 0.2, diffusion: implicit}",
                                     "scalars.c={diffusivity: 1, initial: sin(pi*x), boundaries: {x: {value: 0}}}"}));
  CHECK(solution.state.clock.step < 80);
  CHECK(scalar_error(solution, "sin(pi*x)*exp(-pi^2*t)") < 5e-4);
}

}  // namespace millrace::test
