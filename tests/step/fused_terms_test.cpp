// The fused steps with terms, on seeded random mixes.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/diagnostics/averages.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/random_terms.hpp"

namespace millrace::test {
namespace {

struct Mix {
  std::string yaml;
  Settings settings;
  std::string path;  ///< that it must take on a GPU; empty for either fused one

  Case setup(const Settings& more = {}) const { return make_case(yaml, settings + more); }
};

Mix with_terms(unsigned seed, const Variety& variety, const std::string& path) {
  const std::string yaml = random_fusable_case(seed, variety);
  return {yaml, random_terms(seed, make_case(yaml).problem, path != "strips"), path};
}

Mix with_patches(unsigned seed, int dimensions) {
  const std::string yaml = random_fusable_case(seed, {std::vector(dimensions, std::vector{18, 32, 41}), false});
  const Settings patches = random_patches(seed, make_case(yaml).problem);
  return {yaml, patches + random_terms(seed, make_case(yaml, patches).problem), "tiles"};
}

/// Between walls that move, across which the cells are far thinner than along them.
Mix with_implicit_viscosity(unsigned seed, int dimensions) {
  const std::string yaml =
      random_fusable_case(seed, {std::vector(dimensions, std::vector{20, 32, 45}), false, false, seed % 3 == 0});
  const auto wall = [&](const char* speed) {
    return fmt::format("{{type: wall, velocity: [{}, 0{}]}}", speed, dimensions == 3 ? ", 0.3" : "");
  };
  const Settings channel{"domain.y.range=[-0.3, 0.2]",
                         "domain.y.stretch={tanh: 2.5}",
                         "boundaries.y=null",
                         "boundaries.y_min=" + wall("0.5"),
                         "boundaries.y_max=" + (seed % 2 == 0 ? wall("-1") : "slip"),
                         "time.diffusion=implicit",
                         "time.dt=0.0002"};
  Settings settings = channel + random_terms(seed, make_case(yaml, channel).problem);
  // An eddy viscosity stays explicit, so it must be weak here.
  if (make_case(yaml, settings).problem.turbulence.is_modelled()) settings.emplace_back("turbulence.constant=0.002");
  return {yaml, settings, "tiles"};
}

/// At those shares of the box's sides.
std::string point_at(const Grid& grid, const Point& shares) {
  Point point{};
  for (int d = 0; d < 3; ++d) point[d] = std::lerp(grid.bounds().low[d], grid.bounds().high[d], shares[d]);
  return fmt::format("[{}]", fmt::join(point.begin(), point.begin() + grid.dimensions(), ", "));
}

/// With the terms that a fused step takes among bodies. Every third has a plate, which needs the capacitance method.
Mix with_bodies(unsigned seed) {
  const std::vector<int> deep{17, 24, 32};
  const std::array<Variety, 6> varieties{{{{{32, 50, 64, 67, 128}, {40, 64, 75}}, false, false},
                                          {{{33, 64, 96}, {48, 64, 75}}, true, false},
                                          {{{260, 320, 512}, {270, 384}}, seed % 12 == 2, false, false},
                                          {{{33, 64, 100}, {40, 75}}},
                                          {{deep, deep, deep}, false, false},
                                          {{deep, deep, deep}}}};
  const std::string yaml = random_fusable_case(seed, varieties.at(seed % 6));
  const Problem problem = make_case(yaml).problem;
  const bool suits_strips = seed % 6 < 3;
  Settings settings = random_terms(seed, problem, !suits_strips);
  std::erase_if(settings, [&](const std::string& setting) {
    return setting.starts_with("scalars") || setting.starts_with("forcing.bulk") ||
           setting.starts_with("output.probes") ||
           (suits_strips && (setting.starts_with("forcing.rotation") || setting.find("*t)") != std::string::npos));
  });
  settings.push_back(random_bodies(seed / 6 + seed, problem.grid));
  const auto corner = [&](const Point& shares) { return point_at(problem.grid, shares); };
  if (seed % 5 == 0) settings.push_back("output.probes.a=" + corner({0.03, 0.97, 0.03}));
  if (seed / 6 % 3 == 2) {
    settings.push_back(
        fmt::format("bodies.plate={{type: box, min: {}, max: {}}}", corner({0.2, 0.6, 0.2}), corner({0.8, 0.61, 0.8})));
  }
  return {yaml, settings, ""};
}

/// A paddle that turns and travels, and for every other seed a free ball close to it.
Mix with_motion(unsigned seed) {
  Mix mix = with_bodies(6 * seed + 3 + seed % 3);
  std::erase_if(mix.settings, [](const std::string& setting) { return setting.starts_with("bodies"); });
  const Grid grid = make_case(mix.yaml).problem.grid;
  const bool is_flat = grid.dimensions() == 2;
  const double side = std::ranges::min(grid.axes, {}, &Axis::length).length();
  mix.settings.push_back(fmt::format(
      "bodies.paddle={{type: box, min: {}, max: {}, motion: {{translate: [t, -t/2{}], rotate: {{{}degrees: 200*t}}}}}}",
      point_at(grid, {0.25, 0.3, 0.3}), point_at(grid, {0.45, 0.7, 0.6}), is_flat ? "" : ", t/3",
      is_flat ? "" : "axis: y, "));
  if (seed % 2 == 1)
    mix.settings.push_back(
        fmt::format("bodies.ball={{type: sphere, center: {}, radius: {}, motion: {{free: all, density: 0.8}}}}",
                    point_at(grid, {0.68, 0.5, 0.5}), 0.2 * side));
  return mix;
}

/// In the box and among bodies, with each scheme.
Mix with_modelled_walls(unsigned seed) {
  Mix mix = seed % 3 == 0 ? with_terms(seed, {std::vector(2 + seed % 2, std::vector{17, 32, 40})}, "")
                          : with_bodies(6 * seed + 3 + seed / 3 % 3);
  mix.settings = mix.settings + Settings{"turbulence.walls=modelled", "fluid.viscosity=1e-4",
                                         seed % 4 < 2 ? "solver.advection=upwind" : "solver.advection=central"};
  const Case setup = mix.setup();
  for (const Body& body : setup.problem.bodies)
    mix.settings.push_back("bodies." + body.name + ".surface_velocity=null");
  if (seed % 5 == 4) mix.settings = mix.settings + Settings{"solver.advection=upwind", "turbulence=null"};
  return mix;
}

constexpr unsigned wall_mixes = 36;
constexpr unsigned body_mixes = 72;
constexpr unsigned families = 8;

Mix random_mix(unsigned number) {
  const unsigned seed = number / families;
  const std::vector<int> deep{17, 32, 40};
  switch (number % families) {
    case 0: return with_terms(seed, {{{20, 32, 64, 96, 134}, {18, 64, 70}}, false, false}, "strips");
    case 1: return with_terms(seed, {{{260, 320, 512}, {270, 384}}, false, false, seed % 4 == 0}, "");
    case 2: return with_terms(seed, {{{33, 64, 100}, {24, 64, 75}}}, "");
    case 3: return with_terms(seed, {{deep, deep, deep}, false, false}, "tiles");
    case 4: return with_terms(seed, {{deep, deep, deep}}, "tiles");
    case 5: return with_patches(seed, 2 + static_cast<int>(seed % 2));
    case 6: return with_implicit_viscosity(seed, 3);
    default: return with_implicit_viscosity(seed, 2);
  }
}

[[maybe_unused]] std::string path_on_gpu(const Case& setup) {
  const auto device = open_dry_device(true);
  return Simulation(Plan(setup), *device, {}).recording().step_name;
}

/// The pressure's constant is arbitrary until the averages are written. The solid's entries stay zero.
double averages_difference(const Solution& a, const Solution& b) {
  using namespace average_record;
  const int dimensions = a.setup.problem.grid.dimensions();
  const Offset entries =
      (std::ssize(a.state.averages) - moments) / arrays(dimensions, static_cast<int>(a.state.scalars.size()));
  const auto value = [&](const Solution& solution, Offset i) {
    const double entry = solution.state.averages[i];
    const bool is_pressure = i >= start_of(dimensions, entries) && i < start_of(dimensions + 1, entries);
    return entry - (is_pressure && entry != 0 ? solution.state.averages[i - (i - moments) % entries] : 0);
  };
  double worst = 0;
  for (Offset i = 0; i < std::ssize(a.state.averages); ++i)
    worst = std::max(worst, std::abs(value(a, i) - value(b, i)) / (1 + std::abs(value(b, i))));
  return worst;
}

void check_close(const Solution& fused, const Solution& general) {
  REQUIRE(general.status == Status::max_steps);
  CHECK(velocity_difference(fused, general) < 1e-11);
  CHECK(scalar_difference(fused, general) < 1e-11);
  CHECK(pressure_difference(fused, general) < 1e-11);
  REQUIRE(fused.rows.size() == general.rows.size());
  for (std::size_t i = 0; i < fused.rows.size(); ++i) {
    for (const std::string& name : *fused.rows[i].names) {
      CAPTURE(i, name);
      const double tolerance = name == "rate_of_change" ? 2e-7 : 1e-9;  // that is kept as a float
      CHECK_THAT(fused.rows[i][name],
                 WithinRel(general.rows[i][name], tolerance) || WithinAbs(general.rows[i][name], 1e-9));
    }
  }
  REQUIRE(fused.state.averages.size() == general.state.averages.size());
  CHECK(averages_difference(fused, general) < 1e-9);
}

void check_identical(const Solution& a, const Solution& b) {
  CHECK(velocity_difference(a, b) == 0);
  CHECK(scalar_difference(a, b) == 0);
  CHECK(pressure_difference(a, b) == 0);
  CHECK((a.rows.back() == b.rows.back()));
  CHECK((a.state.averages == b.state.averages));
}

}  // namespace

TEST_CASE("Every fused mix matches the general step", "[gpu][fused]") {
  const unsigned number = GENERATE(range(0U, 16 * families));
  const Mix mix = random_mix(number);
  CAPTURE(number, mix.yaml, mix.settings);
  const Solution general = solve(mix.setup({"solver.path=general"}));
  const Solution fused = solve(mix.setup());
  CAPTURE(fused.step_name);
  check_close(fused, general);
  const Solution single = solve(mix.setup({"solver.precision=single"}));
  CHECK(velocity_difference(single, general) < 5e-4);
  CHECK(scalar_difference(single, general) < 5e-4);
}

TEST_CASE("Strips with a steady force and drag match the general step, and resume", "[gpu][fused]") {
  const int columns = GENERATE(32, 50, 128, 256, 320, 512);
  const unsigned seed = GENERATE(0U, 1U, 2U);
  const Mix mix{random_fusable_case(seed, {{{columns}, {columns}}, false, false, seed == 2}),
                {"forcing={acceleration: [sin(4*y), cos(x + y)], drag: 0.3}"}};
  CAPTURE(mix.yaml);
  const Solution fused = solve(mix.setup());
  CHECK(fused.step_name == "strips");
  check_close(fused, solve(mix.setup({"solver.path=general"})));
  check_identical(fused, solve_with_resume(mix.setup(), 3));
}

TEST_CASE("No bit of a fused mix depends on how it is launched, or where it resumes", "[gpu][fused]") {
  const unsigned number = GENERATE(range(0U, 8 * families));
  const Mix mix = random_mix(number);
  const bool adapts = number / families % 2 == 1 && !mix.setup().time.implicit_diffusion;
  const Case setup = mix.setup({adapts ? "time={max_steps: 13}" : "time.max_steps=13",
                                number / families % 4 == 3 ? "solver.precision=single" : "solver.precision=double"});
  CAPTURE(number, setup.yaml);
  const Solution graph = solve(setup);
  REQUIRE(graph.status == Status::max_steps);
  check_identical(graph, solve(setup, {.kind = DeviceKind::gpu, .launch = {.graph = true, .pdl = false}}));
  check_identical(graph, solve(setup, {.kind = DeviceKind::gpu, .launch = {.graph = false}}));
  check_identical(graph, solve_with_resume(setup, 5));
}

TEST_CASE("Bodies in a fused step match the general step", "[gpu][fused]") {
  const unsigned seed = GENERATE(range(0U, body_mixes));
  const Mix mix = with_bodies(seed);
  CAPTURE(seed, mix.yaml, mix.settings);
  const Solution general = solve(mix.setup({"solver.path=general"}));
  const Solution fused = solve(mix.setup());
  CAPTURE(fused.step_name);
  check_close(fused, general);
  CHECK(velocity_difference(solve(mix.setup({"solver.precision=single"})), general) < 5e-4);
}

TEST_CASE("No bit of a fused step among bodies depends on how it is launched, or where it resumes", "[gpu][fused]") {
  const unsigned seed = GENERATE(range(0U, body_mixes / 2));
  const Case setup = with_bodies(seed).setup({seed / 6 % 2 == 1 ? "time={max_steps: 23}" : "time.max_steps=23",
                                              "output.history.every_steps=7",
                                              seed % 5 == 3 ? "solver.precision=single" : "solver.precision=double"});
  CAPTURE(seed, setup.yaml);
  const Solution graph = solve(setup);
  CAPTURE(graph.step_name);
  REQUIRE(graph.status == Status::max_steps);
  check_identical(graph, solve(setup, {.kind = DeviceKind::gpu, .launch = {.graph = false}}));
  check_identical(graph, solve(setup, test_machine(), 9));
  check_identical(graph, solve_with_resume(setup, 5));
}

TEST_CASE("Moving bodies match the general step, and resume", "[motion][device]") {
  const unsigned seed = GENERATE(range(0U, on_gpu() ? 18U : 6U));
  const Mix mix = with_motion(seed);
  CAPTURE(seed, mix.yaml, mix.settings);
  const Solution tuned = solve(mix.setup());
  CHECK(tuned.step_name == (on_gpu() ? "tiles+one-solve" : "one-solve"));
  check_close(tuned, solve(mix.setup({"solver.path=general"})));
  check_identical(tuned, solve_with_resume(mix.setup(), 3));
  check_identical(tuned, solve(mix.setup(), test_machine(), 2));
}

TEST_CASE("Modelled walls and upwinding match the general step, and resume", "[walls][device]") {
  const unsigned seed = GENERATE(range(0U, on_gpu() ? wall_mixes : wall_mixes / 3));
  const Mix mix = with_modelled_walls(seed);
  CAPTURE(seed, mix.yaml, mix.settings);
  const Solution tuned = solve(mix.setup());
  CAPTURE(tuned.step_name);
  check_close(tuned, solve(mix.setup({"solver.path=general"})));
  check_identical(tuned, solve_with_resume(mix.setup(), 3));
  check_identical(tuned, solve(mix.setup(), test_machine(), 2));
}

// A fused step leaves its pressure at another level, on which the force on a body at a wall must not depend.
TEST_CASE("The general step resumes a fused one with the same forces", "[gpu][fused]") {
  const Settings block{"domain.x.cells=32", "domain.y.cells=32",
                       "bodies.block={type: box, min: [0.4, -1], max: [0.6, 0.2]}", "time={dt: 0.002, max_steps: 20}",
                       GENERATE("fluid.viscosity=0.01", "turbulence.model=vreman")};
  const Case general = make_case(cavity_yaml, block + "solver.path=general");
  const Solution fused = solve(make_case(cavity_yaml, block + "time.max_steps=10"));
  CHECK(fused.step_name.ends_with("+one-solve"));
  const Machine machine = open_machine(test_machine(), general);
  Simulation simulation(Plan(general), *machine.device, machine.launch);
  simulation.restore(fused.state);
  CHECK_THAT(simulation.advance({never, never, no_step}).back()["block.fy"],
             WithinRel(solve(general).rows.back()["block.fy"], 1e-9));
}

// A launch that starts between two history rows meets the next one within a turn of its loop, and idles from there.
TEST_CASE("Idle steps change no bit, on rows of odd length too", "[gpu][fused]") {
  const unsigned seed = GENERATE(range(0U, 12U));
  const std::string yaml =
      random_fusable_case(seed, {std::vector(2 + seed % 2, std::vector{21, 25, 27}), true, true, seed % 3 == 0});
  const Case setup = make_case(yaml, {"time.max_steps=30", "output.history.every_steps=7"});
  CAPTURE(yaml);
  check_identical(solve(setup), solve(setup, test_machine(), 9));
}

TEST_CASE("Random mixes of terms agree between the tuned and the general solvers, and resume", "[flow]") {
  const unsigned number = GENERATE(range(0U, 3 * families));
  const Mix mix = random_mix(number);
  CAPTURE(number, mix.yaml, mix.settings);
  const Solution tuned = solve(mix.setup());
  check_close(tuned, solve(mix.setup({"solver.path=general"})));
  check_identical(tuned, solve_with_resume(mix.setup(), 3));
}

TEST_CASE("Random bodies agree between the tuned and the general solvers", "[flow]") {
  const unsigned seed = GENERATE(filter([](unsigned number) { return number % 6 != 2; }, range(0U, body_mixes / 4)));
  const Mix mix = with_bodies(seed);
  CAPTURE(seed, mix.yaml, mix.settings);
  check_close(solve(mix.setup()), solve(mix.setup({"solver.path=general"})));
}

#if MILLRACE_CUDA
TEST_CASE("Those bodies would take both fused steps on a GPU, with both methods", "[flow]") {
  std::map<std::string, int> counts;
  for (unsigned seed = 0; seed < body_mixes; ++seed) ++counts[path_on_gpu(with_bodies(seed).setup())];
  CAPTURE(fmt::format("{}", counts));
  for (const char* path : {"strips+one-solve", "strips+capacitance", "tiles+one-solve", "tiles+capacitance"})
    CHECK(counts[path] >= 6);
}

TEST_CASE("Each of those mixes would take a fused step on a GPU", "[flow]") {
  const unsigned number = GENERATE(range(0U, 16 * families));
  const Mix mix = random_mix(number);
  CAPTURE(number, mix.yaml, mix.settings);
  const std::string path = path_on_gpu(mix.setup());
  CHECK((mix.path.empty() ? path == "strips" || path == "tiles" : path == mix.path));
}

TEST_CASE("Each shipped case takes the path that it should on a GPU", "[flow]") {
  const std::map<std::string, std::string> paths{{"aerofoil", "strips+capacitance"},
                                                 {"ahmed", "tiles+one-solve"},
                                                 {"buildings", "tiles+one-solve"},
                                                 {"channel_modelled", "tiles"},
                                                 {"pipe", "capacitance"},
                                                 {"square_cylinder", "tiles+one-solve"},
                                                 {"cavity", "strips"},
                                                 {"cavity_256", "strips"},
                                                 {"channel", "tiles"},
                                                 {"channel_les", "tiles"},
                                                 {"cylinder_3d", "tiles+one-solve"},
                                                 {"cylinder_free", "strips+one-solve"},
                                                 {"cylinder_jets", "tiles+one-solve"},
                                                 {"grid_turbulence", "tiles"},
                                                 {"cylinder_shedding", "strips+one-solve"},
                                                 {"cylinder_steady", "strips+one-solve"},
                                                 {"heated_cavity", "strips"},
                                                 {"heated_cube", "tiles"},
                                                 {"heat_sink", "multigrid-CG"},
                                                 {"manifold", "capacitance"},
                                                 {"office", "tiles"},
                                                 {"heated_cylinder", "capacitance"},
                                                 {"kolmogorov", "strips"},
                                                 {"pipe_bend", "tiles+capacitance"},
                                                 {"rayleigh_benard", "strips"},
                                                 {"room", "direct-CG"},
                                                 {"sphere", "tiles+one-solve"},
                                                 {"stirred_tank", "multigrid-CG"},
                                                 {"flapping_foil", "tiles+one-solve"},
                                                 {"vibrating_cylinder", "tiles+one-solve"},
                                                 {"taylor_green", "tiles"}};
  std::map<std::string, std::string> found;
  for (const auto& entry : fs::directory_iterator(source_path("configs"))) {
    if (entry.path().extension() == ".yaml") found[entry.path().stem()] = path_on_gpu(load_case(entry.path()));
  }
  CHECK(fmt::format("{}", found) == fmt::format("{}", paths));
}

TEST_CASE("A case that is not fused says why", "[flow]") {
  const auto [setting, reason] = GENERATE(table<std::string, std::string>(
      {{"time.diffusion=implicit", "implicit diffusion along every axis"},
       {"boundaries.x=outflow", "a pressure patch, or an outflow beside another way out"},
       {"parameters.N=8", "rows of under 16 cells"},
       {"scalars={a: &s {diffusivity: 1, buoyancy: [0, 0, 1]}, b: *s, c: *s}", "more than two buoyant scalars"}}));
  const auto device = open_dry_device(true);
  CHECK(Simulation(Plan(make_case(vortex_yaml, {setting})), *device, {}).recording().why_unfused ==
        "the fused steps do not take " + reason);
}

TEST_CASE("A case with bodies that is not fused says why", "[flow]") {
  const auto [setting, reason] = GENERATE(table<std::string, std::string>(
      {{"solver.tolerance=1e-6", "an iterated pressure"},
       {"time.diffusion=implicit", "implicit diffusion among bodies"},
       {"forcing.bulk_velocity={x: 1}", "a bulk velocity among bodies"},
       {"scalars.dye={diffusivity: 1}", "scalars among bodies"},
       {"bodies.ball={type: sphere, center: [4, 4, 4], radius: 0.6, motion: {translate: [t, 0, 0]}}",
        "moving bodies beside fixed ones"}}));
  const auto device = open_dry_device(true);
  const Case setup =
      make_case(vortex_yaml, {"parameters.N=32", "bodies.pin={type: sphere, center: [1, 1, 1], radius: 0.6}", setting});
  CHECK(Simulation(Plan(setup), *device, {}).recording().why_unfused == "the fused steps do not take " + reason);
}

TEST_CASE("Without scalars, 256^3 cells take at most 125 bytes each on a GPU", "[flow]") {
  const Settings terms = GENERATE(
      Settings{}, Settings{"forcing.acceleration=[sin(x + y + z), sin(x*y*z), sin(x - y - z)]", "forcing.drag=1"},
      Settings{"turbulence.model=wale", "forcing={rotation: [0, 0, 1], acceleration: [sin(y)*cos(z), 0, 0]}"},
      Settings{"turbulence.model=vreman", "boundaries.y=wall", "domain.y.stretch={tanh: 4}", "time.diffusion=implicit",
               "time.dt=0.0001"});
  const auto device = open_dry_device(true);
  const Simulation simulation(Plan(make_case(vortex_yaml, terms + "parameters.N=256")), *device, {});
  CHECK(simulation.recording().step_name == "tiles");
  CHECK(device->allocated_bytes() <= std::size_t{125} << 24);
}
#endif

}  // namespace millrace::test
