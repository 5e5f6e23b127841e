// Whole runs, through their folders.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "postprocess/compare.hpp"
#include "postprocess/sample.hpp"
#include "solver/io/snapshot_file.hpp"
#include "solver/io/table.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/meshes.hpp"

namespace millrace::test {

TEST_CASE("200 steps equal 100, a resume and 100 more, bit for bit", "[run][device]") {
  const std::string precision = GENERATE("solver.precision=double", "solver.precision=single");
  const std::string yaml = GENERATE(std::string(cavity_yaml), std::string(vortex_yaml), random_case(3, {{{32}, {21}}}),
                                    random_case(5, {{{9}, {12}, {7}}}), random_case(6, {{{64}, {40}}, true, false}),
                                    random_case(7, {{{32}, {32}, {20}}, false, false, false}));
  const Settings settings{precision, "time={end: 1000}", "output.history.every_steps=7", "output.fields={write: []}"};
  CAPTURE(yaml, precision);
  const Folder whole;
  const Folder halves;
  REQUIRE(whole.run(yaml, settings + "time.max_steps=200").status == Status::max_steps);
  halves.run(yaml, settings + "time.max_steps=100");
  CHECK(halves.run(yaml, settings + "time.max_steps=200").steps_taken == 100);
  check_same_run(halves, whole);
}

TEST_CASE("A stopped run resumes with no row or frame missing or doubled", "[run][device]") {
  const Settings settings{"time.end=4", GENERATE("output.fields={every: 0.3}", "output.fields={}")};
  const Folder whole;
  const Folder broken;
  whole.run(cavity_yaml, settings);
  std::atomic<bool> stop{false};
  int stops = 0;
  const auto stop_after_one_launch = [&, calls = 0](const ClockState&) mutable { stop = ++calls % 2 == 0; };
  while (
      broken.run(cavity_yaml, settings, {.step_budget = 3, .stop = &stop, .progress = stop_after_one_launch}).status ==
      Status::stopped) {
    ++stops;
  }
  CHECK(stops > 10);
  CHECK(broken.count("checkpoints") == 2);
  check_same_run(broken, whole);
  CHECK(read_text(broken / "fields.xdmf") == read_text(whole / "fields.xdmf"));
}

TEST_CASE("What was written after the last whole checkpoint is redone", "[run][device]") {
  const Settings settings{"time={end: 2, dt: 0.02}", "output.fields.every=0.2", "output.checkpoints={every_steps: 30}"};
  const Folder whole;
  const Folder damaged;
  whole.run(cavity_yaml, settings);
  damaged.run(cavity_yaml, settings);
  fs::remove(damaged / "final.h5");
  fs::resize_file(damaged / "checkpoints/000000090.h5", 3000);
  append_text(damaged / "history.csv", "10");
  std::string notices;
  CHECK(damaged.run(cavity_yaml, settings, {.notice = [&](const std::string& text) { notices += text; }}).steps_taken ==
        40);
  CHECK_THAT(notices, says("000000090.h5"));
  check_same_run(damaged, whole);
  CHECK(damaged.count("fields") == 11);
}

TEST_CASE("Frames land exactly on their times", "[run][device]") {
  const Folder folder;
  folder.run(cavity_yaml, {"time.end=0.7", "output.fields={every: 0.1, start: 0.2}",
                           GENERATE("solver.precision=single", "time.dt=0.013")});
  const std::vector<double> times = folder.frame_times();
  REQUIRE(times.size() == 6);
  for (int k = 0; k < 5; ++k) CHECK_THAT(times[k], WithinRel(0.2 + k * 0.1, 2e-16));
  CHECK(times.back() == 0.7);
  CHECK(FrameFile(folder / "fields/000005.h5").file().is_single("/fields/velocity"));
}

TEST_CASE("Default frames and checkpoints leave the solution alone", "[run][device]") {
  const Folder bare;
  const Folder full;
  bare.run(cavity_yaml, {"time.end=5", "output.fields.write=[]"});
  full.run(cavity_yaml, {"time.end=5", "output.checkpoints={every: 0.77, keep: 3}"});
  CHECK(compare_frames(FrameFile(full / "final.h5"), FrameFile(bare / "final.h5"), {}).passed());
  CHECK(read_text(full / "history.csv") == read_text(bare / "history.csv"));
  CHECK(full.count("fields") == 21);
  CHECK(full.count("checkpoints") == 3);
  CHECK_FALSE(fs::exists(bare / "fields"));
}

TEST_CASE("A finished run is left alone, continued, or protected", "[run]") {
  const Folder folder;
  const RunResult first = folder.run(cavity_yaml, {});
  const auto summary = nlohmann::json::parse(read_text(folder / "summary.json"));
  CHECK(summary["status"] == "finished");
  CHECK(summary["steps"] == first.clock.step);
  CHECK(summary["cells"] == 192);
  CHECK(read_table(folder / "history.csv").rows.back()[0] == static_cast<double>(first.clock.step));

  const auto written = fs::last_write_time(folder / "final.h5");
  CHECK(folder.run(read_text(folder / "case.yaml"), {}).was_finished);
  CHECK_THROWS_WITH(folder.run(cavity_yaml, {"fluid.viscosity=1"}), says("fluid.viscosity") && says("--overwrite"));
  CHECK(fs::last_write_time(folder / "final.h5") == written);
  CHECK(folder.run(cavity_yaml, {"time.end=2"}).clock.time == 2);

  write_text(folder / "fields/notes.txt", "mine");
  CHECK(folder.run(cavity_yaml, {"fluid.viscosity=1", "time.end=0"}, {.overwrite = true}).clock.step == 0);
  CHECK(folder.count("fields") == 2);
  CHECK(read_text(folder / "fields/notes.txt") == "mine");
}

TEST_CASE("A user's own case.yaml is never replaced", "[run]") {
  const Folder folder;
  write_text(folder / "case.yaml", cavity_yaml);
  CHECK_THROWS_WITH(folder.run(cavity_yaml, {}, {.overwrite = true}), says("not written by Millrace"));
  CHECK(read_text(folder / "case.yaml") == cavity_yaml);
}

TEST_CASE("Frames hold vorticity and Q in the case's own axes", "[run][device]") {
  const Folder folder;
  folder.run(vortex_yaml,
             {"parameters.N=64", "domain.x.stretch={tanh: 0.5}", "time.end=0",
              "initial.velocity=[sin(y), 2*sin(x) + sin(z), 0]", "output.fields.write=[vorticity, q_criterion]"});
  const Sampler sampler{FrameFile(folder / "fields/000000.h5")};
  REQUIRE(sampler.columns() == Settings{"q_criterion", "vorticity_x", "vorticity_y", "vorticity_z"});
  const std::vector<double> values = sampler({1, 2, 3});
  CHECK_THAT(values[0], WithinAbs(-2 * std::cos(1) * std::cos(2), 0.01));
  CHECK_THAT(values[1], WithinAbs(-std::cos(3), 0.01));
  CHECK_THAT(values[2], WithinAbs(0, 1e-9));
  CHECK_THAT(values[3], WithinAbs(2 * std::cos(1) - std::cos(2), 0.01));
}

TEST_CASE("A run with bodies and scalars resumes bit for bit", "[run][device]") {
  const unsigned seed = GENERATE(range(0U, 6U));
  const std::string yaml = random_case(seed, {std::vector(2 + seed % 2, std::vector{16, 21})});
  std::string conditions = "body0: {value: t}";
  for (int face = 0; face < face_count; ++face) {
    if (make_case(yaml).problem.is_boundary(face)) conditions += fmt::format(", {}: {{value: y}}", face_names[face]);
  }
  const std::string scalar =
      seed % 3 == 0
          ? "scalars=null"
          : fmt::format("scalars.Heat={{diffusivity: 0.01, source: sin(t), buoyancy: {}, boundaries: {{{}}}}}",
                        seed % 2 == 0 ? "[0, 1]" : "[0, 0, 1]", conditions);
  const Settings settings{random_bodies(seed, make_case(yaml).problem.grid),
                          seed < 3 ? "solver={precision: single}" : "solver={preconditioner: multigrid}",
                          seed % 2 == 0 ? "forcing.acceleration=[sin(t + y), 0]" : "forcing.acceleration=[0, 1, x]",
                          scalar,
                          "time={end: 1000}",
                          "output.fields={write: []}",
                          "output.history.every_steps=7"};
  CAPTURE(yaml, settings);
  const Folder whole;
  const Folder halves;
  REQUIRE(whole.run(yaml, settings + "time.max_steps=40").status == Status::max_steps);
  halves.run(yaml, settings + "time.max_steps=20");
  CHECK(halves.run(yaml, settings + "time.max_steps=40").steps_taken == 20);
  check_same_run(halves, whole);

  // The last row is written again from the checkpoint alone.
  fs::remove(halves / "summary.json");
  CHECK(halves.run(yaml, settings + "time.max_steps=40").steps_taken == 0);
  check_same_run(halves, whole);
}

TEST_CASE("A changed body or mesh file cannot continue a run", "[run]") {
  const Folder folder;
  const fs::path mesh = folder / "part.stl";
  const Settings settings{fmt::format("bodies.part={{type: mesh, file: '{}'}}", mesh.string())};
  write_text(mesh, binary_stl(cube_mesh({{0.3, 0.3, -1}, {0.6, 0.6, 1}})));
  folder.run(cavity_yaml, settings);
  CHECK_THROWS_WITH(folder.run(cavity_yaml, settings + "bodies.part.translate=[0.1, 0]"), says("bodies.part"));
  CHECK_THROWS_WITH(folder.run(cavity_yaml, settings + "forcing.acceleration=[1, 0]"), says("forcing.acceleration"));
  write_text(mesh, binary_stl(cube_mesh({{0.3, 0.3, -1}, {0.8, 0.6, 1}})));
  CHECK_THROWS_WITH(folder.run(cavity_yaml, settings), says("mesh file") && says("--overwrite"));

  write_text(folder / "bodies/mine.xdmf", "not Millrace's");
  CHECK(folder.count("bodies") == 3);
  folder.run(cavity_yaml, {}, {.overwrite = true});
  CHECK(folder.count("bodies") == 1);
}

TEST_CASE("The history and the summary give a body's forces and coefficients", "[run]") {
  const Folder folder;
  std::string notices;
  const std::string pin_body =
      "bodies.Pin={type: sphere, center: [0.5, 0.6], radius: 0.15, reference: {velocity: 2, area: 0.3, length: 5, "
      "drag: y}}";
  const Settings settings{"fluid={density: 3, kinematic_viscosity: 0.05}",
                          "boundaries.y_max.velocity=[1 + 0.5*sin(pi*t), 0]",
                          "time={end: 20}",
                          "solver.max_iterations=1",
                          "output.history.every_steps=1",
                          pin_body};
  folder.run(cavity_yaml, settings, {.notice = [&](const std::string& text) { notices += text; }});
  CHECK_THAT(notices, says("solver.max_iterations") && !says("blockage"));

  const Table history = read_table(folder / "history.csv");
  const auto last = [&](const std::string& name) { return history.column("Pin." + name).back(); };
  const double scale = 3 * 2 * 2 * 0.3 / 2;
  const Solution kinematic = solve(make_case(cavity_yaml, settings + "fluid={viscosity: 0.05}"));
  CHECK_THAT(last("fx"), WithinRel(3 * loads_of(kinematic.rows.back())[0], 1e-12));
  CHECK_THAT(last("cd"), WithinRel(last("fy") / scale, 1e-12));
  CHECK_THAT(last("cl"), WithinRel(-last("fx") / scale, 1e-12));
  CHECK_THAT(last("cmz"), WithinRel(last("mz") / (scale * 5), 1e-12));

  const auto summary = nlohmann::json::parse(read_text(folder / "summary.json"));
  const auto& pin = summary["bodies"]["Pin"];
  CHECK(summary["unconverged_solves"] > 0);
  CHECK(pin["settled_from"] > 0);
  CHECK(pin["settled_from"] < 5);
  CHECK_THAT(pin["frequency"].get<double>(), WithinRel(0.5, 1e-3));
  const double swing = pin["fx"]["max"].get<double>() - pin["fx"]["min"].get<double>();
  CHECK_THAT(pin["fx"]["spread"].get<double>(), WithinRel(swing / std::sqrt(8), 0.1));
  CHECK_THAT(pin["fx"]["mean"].get<double>(), WithinAbs(pin["fx"]["min"].get<double>() + swing / 2, 0.1 * swing));
}

TEST_CASE("Sampling a wall's pressure uses no solid cell", "[run]") {
  const Folder folder;
  folder.run(cavity_yaml, {"boundaries={x: wall, y: wall}", "domain.x.cells=40", "domain.y.cells=40",
                           "forcing.acceleration=[2*x, -3]", "solver.tolerance=1e-12", "time={max_steps: 1}",
                           "bodies.pin={type: sphere, center: [0.5, 0.5], radius: 0.2}"});
  const FrameFile frame(folder / "final.h5");
  CHECK(frame.field("solid")({20, 20, 0}) == 1);
  CHECK(frame.field("solid")({5, 20, 0}) == 0);
  const Sampler sampler(frame);
  const auto excess = [&](const Point& point) { return sampler(point)[2] - (point[0] * point[0] - 3 * point[1]); };
  for (int i = 0; i < 40; ++i) {
    CHECK_THAT(excess({0.5 + 0.2 * std::cos(i), 0.5 + 0.2 * std::sin(i), 0}),
               WithinAbs(excess({0.1125, 0.1125, 0}), 2e-4));
  }
  CHECK(std::isnan(sampler({0.5, 0.5, 0})[2]));
}

}  // namespace millrace::test
