#include "solver/case/enclosure.hpp"

#include <fmt/format.h>

#include <random>

#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): as deep as it is told
std::string random_formula(std::mt19937& random, int depth) {
  constexpr auto leaves = std::to_array({"x", "t", "t", "2", "-3", "0.5", "0"});
  constexpr auto forms = std::to_array(
      {"sin(a)",   "cos(a)",      "tan(a)",    "asin(a)",   "acos(a)",     "atan(a)",        "sinh(a)",  "cosh(a)",
       "tanh(a)",  "exp(a)",      "log(a)",    "sqrt(a)",   "abs(a)",      "sign(a)",        "floor(a)", "ceil(a)",
       "round(a)", "erfc(a)",     "(-a)",      "(not a)",   "(a + b)",     "(a - b)",        "(a*b)",    "(a/b)",
       "(a)^2",    "(a)^3",       "(a)^-1",    "abs(a)^b",  "(a < b)",     "(a >= b)",       "(a == b)", "(a and b)",
       "(a or b)", "atan2(a, b)", "min(a, b)", "mod(a, b)", "hypot(a, b)", "if(a > 0, b, t)"});
  if (depth == 0) return leaves.at(random() % leaves.size());
  const std::string form = forms.at(random() % forms.size());
  std::string text;
  for (std::size_t i = 0; i < form.size(); ++i) {
    const auto is_letter = [&](std::size_t at) { return at < form.size() && std::isalpha(form[at]) != 0; };
    const bool is_operand = (form[i] == 'a' || form[i] == 'b') && !is_letter(i - 1) && !is_letter(i + 1);
    text += is_operand ? "(" + random_formula(random, static_cast<int>(random() % depth)) + ")" : form.substr(i, 1);
  }
  return text;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the expression
bool is_defined(const Expression& expression, const Point& point, double time) {
  bool defined = std::isfinite(expression(point, time));
  for (const Expression& operand : expression.operands()) defined = defined && is_defined(operand, point, time);
  return defined;
}

}  // namespace

TEST_CASE("An enclosure holds every value of a random expression", "[case]") {
  std::mt19937 random(7);
  std::uniform_real_distribution<double> share;
  int defined = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string text = random_formula(random, 3);
    const Expression expression = parse_expression(text, {}, "xt");
    const auto range = [&] {
      const double low = 8 * share(random) - 4;
      return Interval{low, low + std::pow(10, 3 * share(random) - 2)};
    };
    const Interval x = range();
    const Interval t = range();
    const Enclosure values = enclose(expression, {{x, {}, {}, t}});
    double outside = 0;
    for (int sample = 0; sample < 20; ++sample) {
      const Point point{std::lerp(x.low, x.high, share(random)), 0, 0};
      const double time = std::lerp(t.low, t.high, share(random));
      if (!is_defined(expression, point, time)) continue;
      const double value = expression(point, time);
      outside = std::max(outside, std::max(values.low - value, value - values.high) / (1 + std::abs(value)));
      ++defined;
    }
    CAPTURE(text, x.low, x.high, t.low, t.high, values.low, values.high);
    CHECK(outside < 1e-9);
  }
  CHECK(defined > 30000);
}

TEST_CASE("A peak is found however narrow it is in space and time", "[case]") {
  const Grid grid{{uniform_axis({0, 1}, 500), uniform_axis({0, 1}, 300)}};
  const auto [least, greatest] =
      find_extremes(parse_expression("7*exp(-((x - 0.311)^2 + (y - 0.705)^2)/0.002^2 - ((t - 613)/0.01)^2)", {}, "xyt"),
                    grid, {{}, grid.cells()}, {0, 1000});
  CHECK(least.value == 0);
  CHECK_THAT(greatest.value, WithinRel(7.0, 0.02));
  CHECK_THAT(greatest.time, WithinAbs(613, 0.002));
}

}  // namespace millrace::test
