#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

Variety awkward_sizes(int dimensions) {
  return {std::vector<std::vector<int>>(
      dimensions, dimensions == 2 ? std::vector{2, 3, 8, 13, 32, 50, 131} : std::vector{2, 3, 5, 8, 12, 17, 32})};
}

}  // namespace

TEST_CASE("Divergence is at round-off for random sizes, stretchings and faces", "[pressure][device]") {
  const unsigned seed = GENERATE(range(0U, 120U));
  const std::string yaml = random_case(seed, awkward_sizes(2 + static_cast<int>(seed % 2)));
  CAPTURE(seed, yaml);
  const Solution tuned = solve(make_case(yaml));
  const Solution general = solve(make_case(yaml, {"solver.path=general"}));
  for (const Solution* solution : {&tuned, &general}) {
    REQUIRE(solution->status == Status::max_steps);
    CHECK(solution->rows.front()["max_divergence"] < 1e-9);  // of an initial field that was far from solenoidal
    CHECK(solution->rows.back()["max_divergence"] < 1e-11);
  }
  CHECK(velocity_difference(tuned, general) < 1e-11);
  CHECK(pressure_difference(tuned, general) < 1e-11);
}

TEST_CASE("Single precision follows double", "[pressure][device]") {
  const unsigned seed = GENERATE(range(200U, 230U));
  const std::string yaml = random_case(seed, awkward_sizes(2 + static_cast<int>(seed % 2)));
  CAPTURE(seed, yaml);
  const Solution single = solve(make_case(yaml, {"solver.precision=single"}));
  CHECK(single.rows.back()["max_divergence"] < 1e-3);
  CHECK(velocity_difference(single, solve(make_case(yaml))) < 1e-4);
}

}  // namespace millrace::test
