#include "solver/grid/axis.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/support/catch.hpp"

namespace millrace::test {

TEST_CASE("Stretched faces follow the documented formula", "[grid]") {
  const Axis both = tanh_axis({1, 3}, 8, 1.5, Toward::both);
  CHECK_THAT(both.faces()[1], WithinRel(2 + std::tanh(1.5 * (2.0 / 8 - 1)) / std::tanh(1.5), 1e-15));
  CHECK_FALSE(both.is_uniform());
  const Axis low = tanh_axis({0, 1}, 8, 1.5, Toward::min);
  const Axis high = tanh_axis({0, 1}, 8, 1.5, Toward::max);
  CHECK(low.smallest_width() == low.width(0));
  CHECK_THAT(high.width(7), WithinRel(low.width(0), 1e-13));
  CHECK(Axis({0, 0.1, 0.2, 0.3}).is_uniform());
}

TEST_CASE("A refined axis meets its ranges and keeps its bounds", "[grid]") {
  std::mt19937 random(GENERATE(range(0U, 40U)));
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  const Interval core{between(0.1, 1), between(1.5, 2)};
  const Interval range{random() % 3 == 0 ? core.low : 0, between(2.1, 30)};
  const double spacing = between(0.01, 0.05);
  const double growth = between(1.03, 1.3);
  const Axis axis = refined_axis(range, core, spacing, growth);
  CHECK(axis.low() == range.low);
  CHECK(axis.high() == range.high);
  CHECK(std::ranges::count(axis.faces(), core.low) + std::ranges::count(axis.faces(), core.high) == 2);
  double widest_core = 0;
  double steepest = 0;
  for (int i = 1; i < axis.cells(); ++i) {
    if (axis.centre(i) > core.low && axis.centre(i) < core.high) widest_core = std::max(widest_core, axis.width(i));
    steepest = std::max({steepest, axis.width(i) / axis.width(i - 1), axis.width(i - 1) / axis.width(i)});
  }
  CHECK(widest_core <= spacing * (1 + 1e-9));
  CHECK(steepest <= growth * (1 + 1e-8));
}

TEST_CASE("A margin that no series fits is refused", "[grid]") {
  CHECK_THROWS_WITH(refined_axis({0, 1.001}, {0, 1}, 0.1, 1.05), says("too thin"));
}

}  // namespace millrace::test
