#include "solver/case/expression.hpp"

#include <fmt/format.h>

#include <numbers>
#include <random>

#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

Expression parse(const std::string& text) { return parse_expression(text, {{"Re", 100}, {"d", 0.5}}, "xyzt"); }

/// A random expression of x, fully parenthesised, and its value.
std::pair<std::string, double> random_expression(std::mt19937& random, int depth, double x) {
  const auto choice = random() % (depth == 0 ? 2 : 7);
  if (choice == 0) return {"x", x};
  if (choice == 1) return {"1.5", 1.5};
  const auto [left, a] = random_expression(random, depth - 1, x);
  if (choice == 2) return {"sin(" + left + ")", std::sin(a)};
  const auto [right, b] = random_expression(random, depth - 1, x);
  if (choice == 3) return {fmt::format("({} - {})", left, right), a - b};
  if (choice == 4) return {fmt::format("({} * {})", left, right), a * b};
  if (choice == 5) return {fmt::format("max({}, {})", left, right), std::max(a, b)};
  return {fmt::format("if({} < 1, {}, x)", left, right), a < 1 ? b : x};
}

}  // namespace

TEST_CASE("Expressions follow the documented precedence", "[case]") {
  const std::vector<std::pair<std::string, double>> examples{
      {"1/1000", 0.001},      {"-x^2", -4},      {"2^3^2", 512},       {"2**-1", 0.5},
      {"2*x**2", 8},          {"1 - 2 - 3", -4}, {"8/2/2", 2},         {"0012", 12},
      {"1d-3", 0.001},        {"1e2-1", 99},     {"d/Re", 0.005},      {"x + 10*y + 100*z + 1000*t", 5432},
      {"x < y and y < 3", 0}, {"not x > y", 1},  {"0 and 1 or 1", 1},  {"if(x >= 2, 7, 9)", 7},
      {"min(4, x, y)", 2},    {"mod(-1, 3)", 2}, {"log(exp(2))", 2},   {"atan2(1, 0)", std::numbers::pi / 2},
      {"cos(pi)", -1},        {"x != 2", 0},     {"if(0, 1/0, 3)", 3}, {"sign(-3)*abs(-2)", -2}};
  for (const auto& [text, expected] : examples) {
    CAPTURE(text);
    CHECK_THAT(parse(text)({2, 3, 4}, 5), WithinRel(expected, 1e-15));
  }
}

TEST_CASE("Constants fold, and time is recognised", "[case]") {
  CHECK(parse("2*pi*sin(Re)").is_constant());
  CHECK(parse("x + 2*3").code().size() == 3);
  CHECK_FALSE(parse("x*y").depends_on_time());
  CHECK(parse("min(t, 1)").depends_on_time());
}

TEST_CASE("An expression's factors multiply to it, and the second has all that it can", "[case]") {
  const Expression force = parse_expression("-3*sin(x)*cos(t)/(2 + z)/(1 + y*y)*-z", {}, "xyzt");
  const auto [table, profile] = force.factors(2);
  CHECK((table.depends_on(0) && table.depends_on(1) && !table.depends_on(2) && !table.depends_on_time()));
  CHECK((!profile.depends_on(0) && !profile.depends_on(1)));
  CHECK_THAT(table({1, 2, 3}, 4) * profile({1, 2, 3}, 4), WithinRel(force({1, 2, 3}, 4), 1e-14));

  std::mt19937 random(2);
  for (int i = 0; i < 300; ++i) {
    const auto [text, expected] = random_expression(random, 5, 0.7);
    CAPTURE(text);
    const auto [first, second] = parse(text).factors(1);
    CHECK_THAT(first({0.7, 0, 0}) * second({0.7, 0, 0}), WithinAbs(expected, 1e-11));
  }
}

TEST_CASE("A bad expression names its cause", "[case]") {
  CHECK_THROWS_WITH(parse("1 < x < 2"), says("chained comparison"));
  CHECK_THROWS_WITH(parse("min(t"), says("quotes"));
  CHECK_THROWS_WITH(parse("re/2"), says("did you mean 'Re'"));
  CHECK_THROWS_WITH(parse("0,01"), says("decimal separator"));
  CHECK_THROWS_WITH(parse("2x"), says("operator"));
  CHECK_THROWS_WITH(parse("sin(1, 2)"), says("takes 1 argument has 2"));
  CHECK_THROWS_WITH(parse("1 +"), says("at the end"));
  CHECK_THROWS_WITH(parse("1e999"), says("out of range"));
  CHECK_THROWS_WITH(parse(std::string(2000, '(') + "1" + std::string(2000, ')')), says("nested"));
  CHECK_THROWS_WITH(parse_expression("z", {}, "xyt"), says("2D"));
}

TEST_CASE("Random expressions evaluate as C++ does", "[case]") {
  std::mt19937 random(1);
  for (int i = 0; i < 300; ++i) {
    const auto [text, expected] = random_expression(random, 5, 0.7);
    CAPTURE(text);
    CHECK_THAT(parse(text)({0.7, 0, 0}), WithinAbs(expected, 1e-12));
  }
}

}  // namespace millrace::test
