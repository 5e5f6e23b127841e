// What must hold to rounding or to the solver's tolerance, however coarse the grid.
#include <fmt/format.h>

#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

const char* const channel_yaml = R"(domain:
  x: {range: [0, 3], cells: 48}
  y: {range: [0, 1.5], cells: 24}
fluid: {viscosity: 0.1}
boundaries: {x_min: {type: inflow, velocity: [1, 0]}, x_max: outflow, y: wall}
time: {end: 100, steady: 1e-11}
solver: {tolerance: 1e-12}
)";

/// The momentum along c that enters a rectangle of the volumes around component c, on an even 2D grid.
double control_volume_force(const Solution& solution, int c, Int3 low, Int3 high) {
  const Snapshot& state = solution.state;
  const double h = solution.setup.problem.grid.axes[0].width(0);
  const auto flux = [&](int d, Int3 at) {
    const double here = state.velocity[c](at);
    const double next = state.velocity[c](at + along(d));
    const double carrier = (state.velocity[d](at) + state.velocity[d](at + along(c))) / 2;
    return carrier * (here + next) / 2 - solution.setup.problem.viscosity * (next - here) / h +
           (d == c ? state.pressure(at + along(d)) : 0);
  };
  double force = 0;
  for (int d = 0; d < 2; ++d) {
    for (int i = low[1 - d]; i <= high[1 - d]; ++i) {
      force += h * (flux(d, along(1 - d, i) + along(d, low[d] - 1)) - flux(d, along(1 - d, i) + along(d, high[d])));
    }
  }
  return force;
}

/// Of the points that are not solid, in a periodic box.
double fluid_momentum(const Solution& solution, int c) {
  const Mask& mask = solution.state.solid->mask;
  double sum = 0;
  for_each_index(mask.grid().cells(), [&](Int3 at) {
    if (mask.owner(c, at) == 0) sum += solution.state.velocity[c](at) * mask.area({c, at}, c) * mask.length({c, at}, c);
  });
  return sum;
}

Settings random_scene(unsigned seed, const std::string& yaml) {
  return {random_bodies(seed, make_case(yaml).problem.grid), "solver.tolerance=1e-12", "solver.max_iterations=500"};
}

std::string random_box(unsigned seed) {
  return random_case(seed,
                     {std::vector(2 + seed % 2, seed % 2 == 0 ? std::vector{24, 32, 45} : std::vector{13, 16, 21})});
}

}  // namespace

TEST_CASE("The force equals the balance of a control volume", "[bodies][device]") {
  const std::string body =
      GENERATE("type: cylinder, center: [1, 0.7], radius: 0.21",
               "type: cylinder, center: [1, 0.7], radius: 0.21, surface_velocity: [3*(0.7 - y), 3*(x - 1)]",
               "type: box, min: [0.7, 0.7], max: [1.3, 0.72], rotate: {degrees: 30, about: [1, 0.7]}");
  CAPTURE(body);
  const Solution solution = solve(make_case(channel_yaml, {"bodies.part={" + body + "}"}));
  REQUIRE(solution.status == Status::steady);
  const Loads loads = loads_of(solution.rows.back());
  for (int c = 0; c < 2; ++c) {
    CHECK(std::abs(loads[c]) > 0.01);
    CHECK_THAT(loads[c], WithinAbs(control_volume_force(solution, c, {6, 3, 0}, {30, 19, 0}), 1e-9));
  }
}

TEST_CASE("In each step the bodies take the momentum that the fluid loses", "[bodies][device]") {
  const unsigned seed = GENERATE(range(0U, 12U));
  const std::string yaml = random_box(seed);
  Settings settings = random_scene(seed, yaml);
  settings.insert(settings.end(), {seed % 2 == 0 ? "boundaries={x: periodic, y: periodic}"
                                                 : "boundaries={x: periodic, y: periodic, z: periodic}",
                                   "time.max_steps=3"});
  CAPTURE(yaml, settings);
  const Solution before = solve(make_case(yaml, settings));
  settings.back() = "time.max_steps=4";
  const Solution after = solve(make_case(yaml, settings));
  for (int c = 0; c < after.setup.problem.grid.dimensions(); ++c) {
    double force = 0;
    for (int body = 0; body < std::ssize(after.setup.problem.bodies); ++body)
      force += loads_of(after.rows.back(), body)[c];
    CHECK_THAT(force,
               WithinAbs((fluid_momentum(before, c) - fluid_momentum(after, c)) / after.rows.back()["dt"], 1e-8));
  }
}

TEST_CASE("Random bodies leave no divergence, and every way of solving agrees", "[bodies][device]") {
  const unsigned seed = GENERATE(range(0U, 30U));
  const std::string yaml = random_box(seed);
  const auto solved = [&](const Settings& more) {
    Settings settings = random_scene(seed, yaml);
    settings.insert(settings.end(), more.begin(), more.end());
    return solve(make_case(yaml, settings));
  };
  CAPTURE(yaml, random_scene(seed, yaml));
  const Solution general = solved({"solver.preconditioner=direct", "solver.path=general"});
  for (const Solution& other :
       {solved({"solver.preconditioner=direct"}), solved({"solver.preconditioner=multigrid"})}) {
    CHECK(other.rows.back()["max_divergence"] < 1e-9);
    CHECK(unconverged_solves(other) == 0);
    CHECK(velocity_difference(other, general) < 1e-9);
    CHECK(pressure_difference(other, general) < 1e-7);
    for (int i = 0; i < load_count; ++i)
      CHECK_THAT(loads_of(other.rows.back())[i], WithinAbs(loads_of(general.rows.back())[i], 1e-6));
  }
  CHECK(velocity_difference(solved({"solver={precision: single, tolerance: 1e-5}"}), general) < 2e-3);
}

TEST_CASE("Nothing leaks through a plate a third of a cell thick", "[bodies][device]") {
  const unsigned seed = GENERATE(range(0U, 16U));
  std::mt19937 random(seed);
  // Among them plates along the grid and along its diagonals, through centres and corners.
  const double degrees = seed < 8 ? 45.0 * (seed % 2) : static_cast<double>(random() % 900) / 10 - 45;
  const double place = 1.5 + (seed < 8 ? (seed >> 1) / 4.0 : static_cast<double>(random() % 100) / 100) / 16;
  const std::string form =
      GENERATE("type: box, min: [-1/96, -5], max: [1/96, 5]", "type: implicit, expression: abs(x) - 1/96");
  CAPTURE(degrees, place, form);
  const Solution solution = solve(make_case(
      channel_yaml,
      {fmt::format("bodies.plate={{{}, rotate: {{degrees: {}}}, translate: [{}, 0.75]}}", form, degrees, place),
       "boundaries={x_min: {type: pressure, value: 3}, x_max: pressure, y: wall}", "time={max_steps: 20}"}));
  CHECK(solution.rows.back()["max_velocity"] < 1e-10);
  CHECK_THAT(loads_of(solution.rows.back())[0], WithinRel(3 * 1.5, 1e-9));
}

TEST_CASE("Each side of a divided channel keeps its own flux", "[bodies][device]") {
  const Solution solution =
      solve(make_case(channel_yaml, {"bodies.wall={type: box, min: [-1, 0.7], max: [4, 0.8]}",
                                     "boundaries.x_min.velocity=['if(y < 0.75, 1, 3)', 0]", "time={max_steps: 30}"}));
  CHECK(solution.rows.back()["max_divergence"] < 1e-9);
  const auto lower_flux = [&](int i) {
    double sum = 0;
    for (int j = 0; j < 12; ++j) sum += solution.state.velocity[0]({i, j, 0});
    return sum;
  };
  CHECK_THAT(lower_flux(-1), WithinAbs(11, 1e-12));
  CHECK_THAT(lower_flux(47), WithinAbs(11, 1e-9));
}

TEST_CASE("Gravity leaves the fluid at rest, and buoys a body up", "[bodies][device]") {
  const Solution solution = solve(make_case(
      channel_yaml, {"bodies.block={type: box, min: [1.03, 0.53], max: [1.47, 0.97]}", "boundaries={x: wall, y: wall}",
                     "forcing.acceleration=[0, -10]", "time={max_steps: 10}"}));
  CHECK(solution.rows.back()["max_velocity"] < 1e-10);
  CHECK_THAT(loads_of(solution.rows.back())[1], WithinRel(10 * (8 * 7) / 256.0, 1e-9));  // its solid points of v
}

TEST_CASE("A body across a periodic face acts as it does in the middle", "[bodies][device]") {
  const auto loads_at = [](const std::string& centre) {
    const Settings settings{"bodies.pin={type: cylinder, radius: 0.3, center: " + centre + "}",
                            "boundaries={x: periodic, y: periodic}", "forcing.acceleration=[1, 0.3]",
                            "time={dt: 0.004, max_steps: 20}"};
    return loads_of(solve(make_case(channel_yaml, settings)).rows.back());
  };
  const Loads middle = loads_at("[1.52, 0.76]");
  for (const Loads& loads : {loads_at("[0.02, 0.01]"), loads_at("[2.77, 1.385]")}) {
    for (int i = 0; i < load_count; ++i) CHECK_THAT(loads[i], WithinAbs(middle[i], 1e-9));
  }
}

TEST_CASE("Two bodies that touch share the force on their union", "[bodies][device]") {
  const auto last_row = [](const std::string& bodies) {
    return solve(make_case(channel_yaml, {"bodies=" + bodies, "time={dt: 0.004, max_steps: 20}"})).rows.back();
  };
  const History whole = last_row("{a: {type: box, min: [1, 0], max: [1.3, 0.7]}}");
  const History parts =
      last_row("{a: {type: box, min: [1, 0], max: [1.3, 0.33]}, b: {type: box, min: [1, 0.33], max: [1.3, 0.7]}}");
  CHECK(loads_of(parts, 0)[0] > 0.3 * loads_of(whole)[0]);
  for (int c = 0; c < 2; ++c)
    CHECK_THAT(loads_of(parts, 0)[c] + loads_of(parts, 1)[c], WithinAbs(loads_of(whole)[c], 1e-8));
}

TEST_CASE("The iteration stops at the tolerance, a fixed count or its limit", "[bodies][device]") {
  const auto solved = [](const std::string& solver) {
    return solve(make_case(channel_yaml, {"bodies.pin={type: cylinder, center: [1, 0.7], radius: 0.21}",
                                          "solver=" + solver, "time={max_steps: 5}"}));
  };
  const auto last_row = [&](const std::string& solver) { return solved(solver).rows.back(); };
  for (const double tolerance : {1e-4, 1e-6, 1e-9}) {
    const History row = last_row(fmt::format("{{tolerance: {}}}", tolerance));
    CHECK(row["max_divergence"] / 16 < 1.2 * tolerance * row["max_velocity"]);
    CHECK(row["max_divergence"] / 16 > 0.01 * tolerance * row["max_velocity"]);
  }
  CHECK(last_row("{iterations: 2}")["pressure_iterations"] == 2);
  CHECK(unconverged_solves(solved("{iterations: 2}")) == 0);
  CHECK(unconverged_solves(solved("{max_iterations: 2}")) == 15);
}

// Conjugate gradients reach the right answer with a broken preconditioner too, only later.
TEST_CASE("Each preconditioner keeps the iterations few as the grid is refined", "[bodies][device]") {
  const std::string pin = "bodies.pin={type: cylinder, center: [1, 0.7], radius: 0.21}";
  const std::string baffle = "bodies.baffle={type: box, min: [1, -1], max: [1.05, 1.2]}";
  const auto [preconditioner, body, refinement, most] =
      GENERATE_COPY(table<std::string, std::string, int, int>({{"direct", pin, 1, 18},
                                                               {"direct", pin, 4, 21},
                                                               {"direct", baffle, 1, 24},
                                                               {"direct", baffle, 4, 29},
                                                               {"multigrid", pin, 1, 8},
                                                               {"multigrid", pin, 4, 9},
                                                               {"multigrid", baffle, 1, 9},
                                                               {"multigrid", baffle, 4, 9}}));
  CAPTURE(preconditioner, body, refinement);
  const Solution solution =
      solve(make_case(channel_yaml, {body, "solver={tolerance: 1e-10, preconditioner: " + preconditioner + "}",
                                     "time={max_steps: 1}", fmt::format("domain.x.cells={}", 48 * refinement),
                                     fmt::format("domain.y.cells={}", 24 * refinement)}));
  CHECK(unconverged_solves(solution) == 0);
  CHECK(solution.rows.back()["pressure_iterations"] <= most);
}

}  // namespace millrace::test
