// Every tuned piece against the general step, on seeded random cases whose sizes reach it.
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

/// Returns the name of the step that the case took.
std::string check_against_general(const std::string& yaml) {
  CAPTURE(yaml);
  const Solution general = solve(make_case(yaml, {"solver.path=general"}));
  const Solution tuned = solve(make_case(yaml));
  CAPTURE(tuned.step_name);
  CHECK(velocity_difference(tuned, general) < 1e-11);
  const double pressure_digits = -std::log10(pressure_difference(tuned, general));
  CHECK(pressure_digits > 11);
  REQUIRE(tuned.rows.size() == general.rows.size());
  for (std::size_t i = 0; i < tuned.rows.size(); ++i) {
    CHECK_THAT(tuned.rows[i]["kinetic_energy"], WithinRel(general.rows[i]["kinetic_energy"], 1e-11));
    CHECK_THAT(tuned.rows[i]["dissipation"], WithinRel(general.rows[i]["dissipation"], 1e-11));
    CHECK_THAT(tuned.rows[i]["rate_of_change"], WithinRel(general.rows[i]["rate_of_change"], 2e-7));  // kept as floats
  }
  CHECK_THAT(tuned.state.clock.cfl_rate, WithinRel(general.state.clock.cfl_rate, 2e-7));
  CHECK(velocity_difference(solve(make_case(yaml, {"solver.precision=single"})), general) < 5e-4);
  return tuned.step_name;
}

void check_family(const Variety& variety, unsigned seeds, unsigned least_fused) {
  unsigned fused = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    fused += static_cast<unsigned>(check_against_general(random_case(seed, variety)) != "unfused");
  }
  CHECK(fused >= least_fused);
}

}  // namespace

TEST_CASE("The fused 2D step matches the general one", "[gpu][tuned]") {
  const std::vector<int> sizes{4, 5, 31, 32, 64, 82, 128, 192, 256, 441};
  check_family({{sizes, sizes}, true, false}, 60, 15);
  check_family({{{32, 64, 128, 256}, {32, 64, 128, 256}}, false, false, false}, 24, 24);
  check_family({{{32, 128}, {301, 440, 1024}}, true, false, false}, 24, 8);
  check_family({{{300, 512}, {257, 512}}, false, false}, 8, 8);
}

TEST_CASE("The fused 3D step matches the general one", "[gpu][tuned]") {
  check_family({{{32, 47, 64, 70}, {16, 32, 37, 64}, {2, 17, 32, 50}}, false, false}, 30, 25);
}

TEST_CASE("Each length of transform matches the dense pass", "[gpu][tuned]") {
  const int n = GENERATE(32, 64, 128, 256, 512, 1024, 2048);
  CAPTURE(n);
  const unsigned seeds = n <= 256 ? 4 : 2;
  // Not too slender: rounding grows in the longest pressure mode with the square of the length, on any path.
  check_family({{{n}, {17}, {35}}, false, false, false}, seeds, seeds);
  check_family({{{33}, {n}, {35}}, false, false, false}, seeds, seeds);
  if (n <= 512) check_family({{{n}, {n}, {3}}, false, false, false}, seeds, seeds);
}

TEST_CASE("A large dense pass leaves no divergence", "[gpu][tuned]") {
  const Settings stretched{"parameters.N=263", "domain.x.stretch={tanh: 1}", "time={max_steps: 1}"};
  CHECK(solve(make_case(vortex_yaml, stretched)).rows.back()["max_divergence"] < 1e-10);
}

TEST_CASE("Long lines match the plain sweeps", "[gpu][tuned]") {
  check_family({{{64}, {64}, {128, 256}}, false, false, false}, 8, 8);
  check_family({{{32}, {8}, {1500}}}, 4, 0);
  check_family({{{16}, {15}, {9001}}}, 4, 0);  // on 6 x 5, the last bit of the viscosity moves the pressure by 6e-12
}

}  // namespace millrace::test
