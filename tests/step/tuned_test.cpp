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

/// Every case must take a fused step, and at least `least_strips` of them the strips.
void check_family(const Variety& variety, unsigned seeds, unsigned least_strips = 0) {
  unsigned strips = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    const std::string path = check_against_general(random_fusable_case(seed, variety));
    CHECK((path == "strips" || path == "tiles"));
    strips += static_cast<unsigned>(path == "strips");
  }
  CHECK(strips >= least_strips);
}

}  // namespace

TEST_CASE("The fused 2D step matches the general one", "[gpu][tuned]") {
  const std::vector<int> sizes{16, 17, 31, 32, 64, 82, 128, 192, 256, 441};
  check_family({{sizes, sizes}, true, false}, 60, 15);
  check_family({{{32, 64, 128, 256}, {32, 64, 128, 256}}, false, false, false}, 24, 24);
  check_family({{{32, 128}, {301, 440, 1024}}, true, false, false}, 24, 8);
  check_family({{{4, 5, 13}, {4, 6, 30}}, false, false}, 12, 12);
  check_family({{{300, 384, 512}, {258, 378, 512}}, false, false}, 16, 12);
  check_family({{{600, 1024}, {515, 640}}, false, false}, 6);
}

TEST_CASE("The fused 3D step matches the general one", "[gpu][tuned]") {
  check_family({{{32, 47, 64, 70}, {16, 32, 37, 64}, {2, 17, 32, 50}}, false, false}, 30);
}

TEST_CASE("Each length of transform matches the dense pass", "[gpu][tuned]") {
  const int n = GENERATE(32, 64, 128, 256, 512, 1024, 2048, 21, 45, 96, 175, 320, 384, 1000, 1701);
  CAPTURE(n);
  const unsigned seeds = n <= 256 ? 4 : 2;
  // Not too slender: rounding grows in the longest pressure mode with the square of the length, on any path.
  check_family({{{n}, {17}, {35}}, false, false, false}, seeds);
  check_family({{{33}, {n}, {35}}, false, false, false}, seeds);
  if (n <= 512) check_family({{{n}, {n}, {3}}, false, false, false}, seeds);
}

TEST_CASE("Planes that are transformed whole match the dense passes", "[gpu][tuned]") {
  check_family({{{18, 48, 100}, {20, 64, 96}, {29, 37}}, false, false, false}, 12);
}

TEST_CASE("Each kind of dense pass matches the library's", "[gpu][tuned]") {
  const int n = GENERATE(22, 34, 61, 94, 131, 188, 262, 410);
  CAPTURE(n);
  check_family({{{n}, {17}, {n + 25}}, false, false}, 3);
  check_family({{{37}, {n}, {n + 25}}, false, false}, 3);
}

TEST_CASE("A large dense pass leaves no divergence", "[gpu][tuned]") {
  const Settings stretched{"parameters.N=263", "domain.x.stretch={tanh: 1}", "time={max_steps: 1}"};
  CHECK(solve(make_case(vortex_yaml, stretched)).rows.back()["max_divergence"] < 1e-10);
}

TEST_CASE("Long lines match the plain sweeps", "[gpu][tuned]") {
  check_family({{{64}, {64}, {128, 256}}, false, false, false}, 8);
  check_family({{{32}, {8}, {1500}}}, 4);
  check_family({{{16}, {16}, {9001}}}, 4);  // on 6 x 5, the last bit of the viscosity moves the pressure by 6e-12
}

}  // namespace millrace::test
