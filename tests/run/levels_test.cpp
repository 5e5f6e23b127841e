// Adding a constant to a scalar or to the pressure changes nothing else.
#include <fmt/format.h>

#include <numbers>

#include "postprocess/sample.hpp"
#include "solver/io/table.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace millrace::test {
namespace {

const char* const warm_room_yaml = R"(parameters: {T0: 0, p0: 0}
domain:
  x: {range: [0, 2], cells: 32}
  y: {range: [0, 1], cells: 16, stretch: {tanh: 0.7}}
fluid: {density: 1.2, kinematic_viscosity: 0.02}
boundaries: {x_min: {type: inflow, velocity: [1, 0]}, x_max: {type: pressure, value: p0 + 0.3*y}, y: wall}
scalars:
  T:
    diffusivity: 0.01
    initial: T0 + y
    source: 1e-3
    buoyancy: [0, 0.5]
    reference: T0
    boundaries: {x_min: {value: T0 + 0.5}, y_min: {flux: 0.1}}
time: {end: 0.5}
output: {probes: {near: [0.75, 0.2]}, averages: {}, fields: {write: []}}
)";

const char* const step_body = "bodies.block={type: box, min: [0.8, -1], max: [1.2, 0.4]}";

/// Relative to the largest value of the second, which lacks the level.
double difference(const std::vector<double>& shifted, double level, const std::vector<double>& plain) {
  REQUIRE(shifted.size() == plain.size());
  double largest = 0;
  double scale = 1e-3;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    if (plain[i] != 0 || shifted[i] != 0) largest = std::max(largest, std::abs(shifted[i] - level - plain[i]));
    scale = std::max(scale, std::abs(plain[i]));
  }
  return largest / scale;
}

}  // namespace

TEST_CASE("A level changes nothing but what is reported of its own field", "[levels][device]") {
  const unsigned seed = GENERATE(range(0U, 12U));
  std::mt19937 random(seed);
  const double heat = std::uniform_real_distribution(-500.0, 2000.0)(random);
  const double pressure = std::uniform_real_distribution(-1e5, 1e6)(random);
  Settings settings{seed % 2 == 0 ? "solver.precision=single" : "solver.precision=double"};
  if (seed % 4 < 2) settings.emplace_back(step_body);
  if (seed % 3 == 1) settings.emplace_back("time.diffusion=implicit");
  if (seed % 3 == 2) settings.emplace_back("scalars.T.scheme=bounded");
  CAPTURE(settings, heat, pressure);
  const Folder plain;
  const Folder shifted;
  plain.run(warm_room_yaml, settings);
  shifted.run(warm_room_yaml, settings + fmt::format("parameters={{T0: {}, p0: {}}}", heat, pressure));

  const double tolerance = seed % 4 < 2 || seed % 2 == 0 ? 1e-4 : 1e-9;  // the iteration's, or rounding
  const Table a = read_table(shifted / "history.csv");
  const Table b = read_table(plain / "history.csv");
  const std::map<std::string, double> levels{{"time", 0},      {"kinetic_energy", 0}, {"near.u", 0},
                                             {"near.T", heat}, {"near.p", pressure},  {"T.flux.x_min", heat},
                                             {"block.fx", 0},  {"block.fy", 0}};
  for (const auto& [name, level] : levels) {
    CAPTURE(name);
    if (b.find(name) >= 0) CHECK(difference(a.column(name), level, b.column(name)) < tolerance);
  }
  const FrameFile means(shifted / "averages.h5");
  const FrameFile plain_means(plain / "averages.h5");
  CHECK(difference(means.field("T").values, heat, plain_means.field("T").values) < tolerance);
  CHECK(difference(means.field("pressure").values, pressure, plain_means.field("pressure").values) < tolerance);
}

TEST_CASE("A run above its levels resumes exactly, and starts another", "[levels][device]") {
  const Settings settings{"parameters={T0: 293.15, p0: 101325}", "solver.precision=single", step_body,
                          "time={dt: 0.01, max_steps: 30}"};
  const Folder whole;
  const Folder parts;
  whole.run(warm_room_yaml, settings);
  parts.run(warm_room_yaml, settings + "time.max_steps=11");
  parts.run(warm_room_yaml, settings);
  CHECK(FrameFile(parts / "final.h5").file().read("/state/relative/scalars/0") ==
        FrameFile(whole / "final.h5").file().read("/state/relative/scalars/0"));
  CHECK(read_text(parts / "history.csv") == read_text(whole / "history.csv"));

  // Only the file shows this scalar's level. The forces go on from the stored pressure.
  const Folder next;
  next.run(warm_room_yaml, settings + "scalars.T.initial=0" + "output.history.every_steps=1" +
                               ("initial.from=" + (whole / "final.h5").string()));
  CHECK_THAT(FrameFile(next / "final.h5").file().read("/state/levels").at(5), WithinAbs(293.5, 0.5));
  const double before = read_table(whole / "history.csv").column("block.fx").back();
  const std::vector<double> after = read_table(next / "history.csv").column("block.fx");
  CHECK_THAT(after[0], WithinRel(before, 0.01));
  CHECK_THAT(after[1], WithinRel(before, 0.01));
}

TEST_CASE("Layered air in kelvin rests over a hill, and buoys it up", "[levels][device]") {
  const double reference = GENERATE(288, 0);
  const Settings air{
      "domain={x: {range: [0, 2000], cells: 24}, y: {range: [0, 500], cells: 16}}",
      "boundaries={x: periodic, y: slip}",
      fmt::format("scalars.theta={{diffusivity: 0, buoyancy: [0, 9.81/288], reference: {}, initial: 288 + "
                  "0.003*y}}",
                  reference),
      "bodies.ball={type: box, min: [500, 250], max: [1000, 375]}",
      "bodies.hill={type: implicit, expression: y - 150*exp(-((x - 1000)/300)^2)}",
      "time.end=3600"};
  const Solution solution = solve(make_case(cavity_yaml, air));
  for (const History& row : solution.rows) CHECK(row["max_velocity"] < 1e-6);
  const double displaced = 500 * (125 + 500.0 / 16);  // the pressure acts from the centres beside the box
  CHECK_THAT(solution.rows.back()["ball.fy"], WithinRel(-displaced * 9.81 / 288 * (288.9375 - reference), 1e-3));
}

TEST_CASE("A faint source warms air in kelvin in single precision", "[levels][device]") {
  const Settings air{"boundaries={x: periodic, y: periodic}", "initial.velocity=[1, 0]", "solver.precision=single",
                     "scalars.T={diffusivity: 0.01, initial: 293.15, source: 5e-4}", "time={end: 20, dt: 0.01}"};
  CHECK(scalar_error(solve(make_case(cavity_yaml, air)), "293.16") < 1e-5);
}

TEST_CASE("An iteration that single precision cannot finish does no harm", "[levels][device]") {
  const Settings wake{"scalars=null",      "boundaries.x_max=outflow",
                      step_body,           "domain.x.cells=96",
                      "domain.y.cells=48", GENERATE("solver.preconditioner=direct", "solver.preconditioner=multigrid"),
                      "time.end=0.1"};
  const Solution stalled = solve(make_case(
      warm_room_yaml, wake + "solver.precision=single" + GENERATE("solver.tolerance=1e-12", "solver.iterations=100")));
  CHECK(velocity_difference(stalled, solve(make_case(warm_room_yaml, wake))) < 1e-3);
  CHECK(stalled.rows.back()["pressure_iterations"] < 100);
}

TEST_CASE("Nothing beside a body takes values from the solid", "[levels]") {
  const Folder folder;
  folder.run(cavity_yaml, {"domain.y.cells=16", "boundaries.y_max={type: pressure, value: 101325}", "time.end=0.1",
                           "bodies.pin={type: sphere, center: [0.5, 0.5], radius: 0.2}",
                           "scalars.T={diffusivity: 0.01, initial: 300}",
                           "output={fields: {coarsen: 2}, slices: {cut: {x: 0.295}}, averages: {over: [x]}}"});
  for (const char* name : {"fields/000001.h5", "slices/cut/000001.h5", "averages.h5"}) {
    CAPTURE(name);
    const FrameFile frame(folder / name);
    const Field solid = frame.field("solid");
    const Field heat = frame.field("T");
    const Field pressure = frame.field("pressure");
    for_each_index(frame.grid().cells(), [&](Int3 at) {
      if (solid(at) == 1) return;
      CHECK_THAT(heat(at), WithinRel(300, 1e-6));
      CHECK_THAT(pressure(at), WithinRel(101325, 1e-6));
    });
  }
  const Sampler sample(FrameFile(folder / "final.h5"), {"T", "p"});
  for (int degrees = 0; degrees < 360; degrees += 7) {
    const double angle = degrees * std::numbers::pi / 180;
    CHECK_THAT(sample({0.5 + 0.205 * std::cos(angle), 0.5 + 0.205 * std::sin(angle), 0}),
               Catch::Matchers::Approx(std::vector{300.0, 101325.0}).epsilon(1e-9));
  }
}

}  // namespace millrace::test
