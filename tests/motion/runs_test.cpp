// Whole runs with moving bodies: their files, their resumes and their refusals.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/error.hpp"
#include "solver/io/frame.hpp"
#include "solver/io/moving_surfaces.hpp"
#include "solver/io/table.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/motion.hpp"

namespace millrace::test {

TEST_CASE("A run with moving bodies resumes bit for bit", "[motion][device]") {
  const Settings variant = GENERATE(
      Settings{"bodies.disc.motion={translate: [3*t, sin(t)], rotate: {degrees: 40*t, about: [0.2, 0]}}",
               "solver.precision=single",
               "scalars={T: {diffusivity: 0.02, boundaries: {disc: {value: t}}}, dye: {diffusivity: 0, initial: y, "
               "scheme: bounded}}"},
      Settings{"boundaries={x_min: {type: inflow, velocity: [1, 0]}, x_max: pressure, y: wall}",
               "domain.y.stretch={tanh: 0.7}", "bodies.disc.motion={free: all, density: 0.5, gravity: [0, -1]}",
               "bodies.post={type: box, min: [0.8, -1], max: [1.2, 1]}"},
      Settings{"boundaries.y=wall", "turbulence.walls=modelled", "output.averages={surfaces: true}",
               "scalars.T={diffusivity: 0.01, initial: y}", "bodies.disc.motion.translate=[t, 0]",
               "bodies.post={type: sphere, center: [0, 1.5], radius: 0.7}"},
      as_ball() + Settings{"parameters.N=2.5", "bodies.disc.radius=1.3", "turbulence.model=vreman",
                           "solver.advection=upwind", "forcing.bulk_velocity={x: 1}",
                           "bodies.disc.motion={free: all, density: 2, omega: [1, 2, 0]}"});
  const Settings settings = variant + Settings{"time.end=1000", "output.history.every_steps=7"};
  CAPTURE(settings);
  const Folder whole;
  const Folder halves;
  REQUIRE(whole.run(disc_yaml, settings + "time.max_steps=30").status == Status::max_steps);
  halves.run(disc_yaml, settings + "time.max_steps=14");
  CHECK(halves.run(disc_yaml, settings + "time.max_steps=30").steps_taken == 16);
  check_same_run(halves, whole);
}

TEST_CASE("The pressure's level does not drift as a body moves", "[motion][device]") {
  const Folder folder;
  folder.run(disc_yaml, {"bodies.disc.motion={translate: [t*t, 0]}", "output.monitors.level={mean: p}",
                         "output.monitors.peak={max: p}", GENERATE("solver.path=auto", "solver.path=general")});
  const Table history = read_table(folder / "history.csv");
  CHECK(history.column("peak").back() > 1);
  for (const double level : history.column("level")) CHECK(std::abs(level) < 1e-10);
}

TEST_CASE("Frames show where a body has moved, also through a periodic face", "[motion]") {
  const Folder folder;
  const Settings settings{
      "bodies.disc={type: box, min: [0, -0.25], max: [1, 0.25], motion: {translate: [4*t, 0], rotate: {degrees: "
      "90*t}}}",
      "output.fields={every: 0.5}"};
  CHECK(folder.run(disc_yaml, settings).status == Status::finished);
  const FrameFile frame(folder / "fields/000002.h5");
  const Bounds expected{{-2.15, -0.5, 0}, {-1.65, 0.5, 0}};
  const std::vector<bool> solid = frame.solid_cells();
  for_each_index(frame.grid().cells(), [&](Int3 at) {
    const Point from_middle = frame.grid().centre(at) - expected.middle();
    const double outside = std::max(std::abs(from_middle[0]) - 0.25, std::abs(from_middle[1]) - 0.5);
    if (std::abs(outside) > 0.02 && solid[frame.grid().number(at)] != (outside < 0)) FAIL(to_text(from_middle, 2));
  });
  const std::vector<double> points = frame.file().read("/moving/points");
  Bounds drawn;
  for (std::size_t i = 0; i < points.size(); i += 3) drawn.include({points[i], points[i + 1], points[i + 2]});
  const Case setup = make_case(disc_yaml, settings);
  for (const Bounds& found : {drawn, bodies_in(frame.file(), setup.problem).front().bounds()})
    CHECK(norm(found.low - expected.low) + norm(found.high - expected.high) < 1e-5);
  CHECK_THAT(read_text(folder / "fields.moving.xdmf"), says("fields/000002.h5:/moving/points"));
}

TEST_CASE("A run warns of a body that leaves the box, meets an open face, or is too thin", "[motion]") {
  const auto [settings, text] = GENERATE(table<Settings, std::string>(
      {{{"boundaries.x=wall", "time.max_steps=300", "bodies.disc.motion.translate=[3.2*t, 0]"},
        "disc has left or entered the box through x_max"},
       {{"boundaries={x_min: {type: inflow, velocity: [1, 0]}, x_max: outflow, y: wall}", "initial.velocity=[1, 0]",
         "time.end=4", "bodies.disc.motion={free: all, density: 1, velocity: [1, 0]}"},
        "disc has reached x_max"},
       {{"bodies.disc={type: box, min: [0, 0], max: [1, 0.02], motion: {translate: [0, t/10]}}"}, "two cells thick"},
       {{"bodies.disc.motion.translate=[0, t/2]"}, ""}}));
  const std::string warnings = fmt::format("{}", fmt::join(Folder().run(disc_yaml, settings).warnings, "\n"));
  CHECK_THAT(warnings, says(text));
  CHECK(warnings.empty() == text.empty());
}

TEST_CASE("A motion that cannot work is refused with its cause", "[motion]") {
  const std::string duct =
      "boundaries={x_min: {type: inflow, velocity: [1, 0]}, y: wall, x_max: {type: wall, patches: {vent: {y: [-0.3, "
      "0.3], type: outflow}}}}";
  const std::string moves = "bodies.disc.motion.translate=[t, 0]";
  const auto [settings, cause] = GENERATE_COPY(table<Settings, std::string>(
      {{{"bodies.disc.motion.translate=[t > 0.3, 0]"}, "it jumps, which would take an infinite speed, at t = 0.3"},
       {{"bodies.disc.motion.rotate.degrees=10*floor(2*t)"}, "it jumps"},
       {{"bodies.disc.motion.translate=[sqrt(0.5 - t), 0]"}, "not finite"},
       {{"boundaries.y=wall", "bodies.disc.motion.translate=[0, -3*t]"}, "box through y_min"},
       {{"boundaries.y=wall", "bodies.disc.center=[0, 3.2]", "bodies.disc.motion.translate=[0, -t]"},
        "box through y_max"},
       {{duct, "bodies.disc={type: box, min: [0, -4], max: [1, 4], motion: {translate: [-t, 0]}}"},
        "no way out at t = 0"},
       {{duct, "bodies.disc={type: box, min: [2.8, 1], max: [3.3, 2], motion: {translate: [0, -1.5*t]}}"},
        "it leaves the inflow no way out"},
       {{"bodies.disc.motion={free: all}"}, "a free body has no mass"},
       {{"bodies.disc.motion={free: all, density: 0}"}, "bodies.disc.motion.density"},
       {{"bodies.disc.motion={free: [x], density: 1, translate: [t, 0]}"}, "x is free, so it cannot be prescribed"},
       {{"bodies.disc.motion={free: [x], density: 1, velocity: [0, 1]}"}, "y is not among `free`"},
       {{"bodies.disc.motion={translate: [t, 0], gravity: [0, 1]}"}, "needs `free`"},
       {{"bodies.disc={type: box, min: [-4, 0], max: [4, 1], motion: {rotate: {degrees: t}}}"},
        "passes through the box along x"},
       {{moves, "bodies.disc.invert=true"}, "inverted"},
       {{moves, "bodies.disc.surface_velocity=[1, 0]"}, "is for a body at rest"},
       {{moves, "time.diffusion=implicit"}, "time.diffusion: implicit"},
       {{moves, "turbulence.walls=modelled", "bodies.disc.roughness={z0: 1e-3}"}, "roughness: is for a body at rest"},
       {{moves, "scalars.T={diffusivity: 1, boundaries: {disc: {flux: 1}}}"}, "a moving body is insulated"},
       {{moves, "output.monitors.drag={mean: p, at: disc}"}, "cannot lie on a moving body"},
       {{moves, "output.totals.both={bodies: [disc]}"}, "only bodies at rest"},
       {{"bodies.disc={type: box, min: [0, 0], max: [1, 1], jets: {a: {angle: 0, width: 10, flow_rate: 1}}}"},
        "needs a cylinder"}}));
  CAPTURE(settings);
  CHECK_THROWS_WITH(Plan(make_case(disc_yaml, settings)), says(cause));
}

TEST_CASE("A whole turn and a lap of a periodic axis are no jumps", "[motion][device]") {
  const Settings steps{"time={end: 1, dt: 0.01}", "bodies.disc={type: box, min: [0, 0], max: [1, 0.5]}"};
  const Solution plain =
      solve(make_case(disc_yaml, steps + "bodies.disc.motion={translate: [6 + t, 0], rotate: {degrees: 330 + 70*t}}"));
  const Solution lapped = solve(make_case(
      disc_yaml,
      steps + "bodies.disc.motion={translate: ['mod(6 + t, 6.4)', 0], rotate: {degrees: 'mod(330 + 70*t, 360)'}}"));
  CHECK(velocity_difference(plain, lapped) < 1e-5);
}

}  // namespace millrace::test
