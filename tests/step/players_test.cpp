// How a case is played must not change its result.
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

void check_same_bits(const Solution& a, const Solution& b) {
  CHECK(velocity_difference(a, b) == 0);
  CHECK(pressure_difference(a, b) == 0);
  CHECK(a.state.clock.time == b.state.clock.time);
  REQUIRE(a.rows.size() == b.rows.size());
  CHECK(a.rows == b.rows);
}

void check_launch_modes(const Case& setup) {
  const Solution graph = solve(setup, {.kind = DeviceKind::gpu});
  CAPTURE(graph.step_name);
  REQUIRE(graph.status == Status::max_steps);
  check_same_bits(graph, solve(setup, {.kind = DeviceKind::gpu, .launch = {.graph = true, .pdl = false}}));
  check_same_bits(graph, solve(setup, {.kind = DeviceKind::gpu, .launch = {.graph = false}}));
}

/// Both preconditioners in turn, in 2D and 3D.
Case case_with_bodies(unsigned seed) {
  const std::string yaml =
      random_case(seed, {std::vector(2 + seed % 2, seed % 2 == 0 ? std::vector{128, 141} : std::vector{27, 32})});
  return make_case(yaml, {random_bodies(seed, make_case(yaml).problem.grid), "time={max_steps: 7}",
                          seed % 4 < 2 ? "solver.preconditioner=direct" : "solver.preconditioner=multigrid"});
}

const char* const channel = "boundaries={x_min: {type: inflow, velocity: [6*y*(1 - y), 0]}, x_max: outflow, y: wall}";

}  // namespace

TEST_CASE("No bit depends on the step budget", "[flow][device]") {
  const Case setup = GENERATE(make_case(cavity_yaml, {"time.end=2"}), make_case(cavity_yaml, {channel}),
                              make_case(vortex_yaml, {"parameters.N=32", "time.end=4"}));
  const Solution whole = solve(setup, test_machine(), 1000);
  check_same_bits(whole, solve(setup, test_machine(), 1));
  check_same_bits(whole, solve(setup, test_machine(), 3));
}

TEST_CASE("No bit depends on the number of threads", "[flow]") {
  const unsigned seed = GENERATE(range(0U, 4U));
  const Case setup = make_case(random_case(seed, {{{32, 70}, {33, 40}, {30}}}));
  check_same_bits(solve(setup, {.kind = DeviceKind::cpu, .threads = 1}),
                  solve(setup, {.kind = DeviceKind::cpu, .threads = 3}));
}

TEST_CASE("With bodies no bit depends on the budget or the threads", "[flow][device]") {
  const Case setup = case_with_bodies(GENERATE(range(0U, 4U)));
  MachineRequest machine = test_machine();
  machine.threads = 1;
  const Solution whole = solve(setup, machine);
  machine.threads = 3;
  check_same_bits(whole, solve(setup, machine, 3));
}

TEST_CASE("Graph, graph without PDL and stream agree with bodies", "[gpu]") {
  check_launch_modes(case_with_bodies(GENERATE(range(0U, 12U))));
}

TEST_CASE("Graph, graph without PDL and stream agree over 10,000 steps on a tiny grid", "[gpu][long]") {
  const std::string path = GENERATE("solver.path=auto", "solver.path=general");
  const Settings faces = GENERATE(Settings{"domain.x.cells=32"}, Settings{channel});
  check_launch_modes(make_case(cavity_yaml, {path, faces[0], "fluid.viscosity=1/400", "time={max_steps: 10000}"}));
}

TEST_CASE("Graph, graph without PDL and stream agree over 200 steps on a large grid", "[gpu][long]") {
  const Settings grid =
      GENERATE(Settings{"parameters.N=256", "solver.path=auto"}, Settings{"parameters.N=131", "solver.path=general"});
  check_launch_modes(make_case(vortex_yaml, {grid[0], grid[1], "fluid.viscosity=1/1600", "time={max_steps: 200}"}));
}

TEST_CASE("Graph, graph without PDL and stream agree on random cases", "[gpu]") {
  const unsigned seed = GENERATE(range(0U, 24U));
  const std::vector<int> sizes{7, 32, 45, 64};
  const bool plain = seed % 4 < 2;
  const std::string yaml = random_case(seed, {std::vector(2 + seed % 2, sizes), !plain, !plain});
  CAPTURE(seed, yaml);
  check_launch_modes(make_case(yaml, {"time={max_steps: 23}"}));
}

TEST_CASE("The GPU agrees with the CPU on laminar cases", "[gpu]") {
  const Case setup = GENERATE(
      make_case(cavity_yaml, {"domain.x.cells=64", "domain.y.cells=64", "time.end=5"}),
      make_case(cavity_yaml, {channel}), make_case(vortex_yaml, {"parameters.N=32"}),
      make_case(cavity_yaml,
                {channel, "bodies.pin={type: sphere, center: [0.4, 0.5], radius: 0.2}", "solver.tolerance=1e-13"}));
  const Solution gpu = solve(setup, {.kind = DeviceKind::gpu});
  const Solution cpu = solve(setup, {.kind = DeviceKind::cpu});
  CHECK(gpu.state.clock.step == cpu.state.clock.step);
  CHECK(velocity_difference(gpu, cpu) < 1e-10);
  CHECK(pressure_difference(gpu, cpu) < 1e-10);
}

}  // namespace millrace::test
