#include "solver/geometry/outline.hpp"

#include <fmt/format.h>

#include <cctype>
#include <numbers>
#include <sstream>

#include "solver/case/text.hpp"
#include "solver/geometry/mesh_formats.hpp"
#include "solver/geometry/shape_file.hpp"

namespace millrace {
namespace {

/// With NaN for each word that is none. A comma parts two numbers, unless something else does.
std::vector<double> numbers_in(std::string line) {
  for (const char* gap : {";", "\"", ", "}) line = replaced(line, gap, " ");
  Words first(line);
  first.next();
  if (first.next().empty()) line = replaced(line, ",", " ");
  Words words(line);
  std::vector<double> numbers;
  for (std::string word = words.next(); !word.empty(); word = words.next()) {
    try {
      numbers.push_back(words.number(replaced(word, "d", "e")));  // Fortran's exponents
    } catch (const InputError&) {
      numbers.push_back(std::nan(""));
    }
  }
  return numbers;
}

/// The first line may be any title. Other text may come before and after the points, unless it could be a damaged one.
std::vector<Point> points_in(const std::string& text) {
  std::vector<Point> points;
  std::istringstream lines(text);
  std::string fault;
  int number = 0;
  int filled = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const std::vector<double> numbers = numbers_in(line.substr(0, line.find("# ")));
    const auto finite = std::ranges::count_if(numbers, [](double value) { return std::isfinite(value); });
    if (numbers.empty()) continue;
    const bool is_title = filled++ == 0;
    if (finite == std::ssize(numbers) && (finite == 2 || (finite == 3 && numbers[2] == 0))) {
      if (!fault.empty()) throw InputError(fault);
      points.push_back({numbers[0], numbers[1], 0});
      continue;
    }
    const std::string cause =
        fmt::format("line {}: expected a point's x and y, found '{}'", number, line.substr(0, 40));
    const bool has_letters = std::ranges::any_of(line, [](unsigned char c) { return std::isalpha(c) != 0; });
    if (!is_title && numbers.size() <= 3 && (finite > 0 || !has_letters)) throw InputError(cause);
    if (!points.empty() && fault.empty()) fault = cause;
  }
  return points;
}

}  // namespace

std::vector<Point> parse_outline(const std::string& text) {
  std::vector<Point> points = points_in(text);
  if (points.size() < 3) throw InputError("an outline needs three points or more, each a line with its x and y");
  Bounds bounds;
  for (std::size_t i = 1; i < points.size(); ++i) bounds.include(points[i]);
  const auto is_count = [](double value) { return value > 1 && value == std::floor(value); };
  const double upper = points[0][0];
  const double lower = points[0][1];
  const auto rest = static_cast<double>(points.size() - 1);
  const bool is_apart = lower > bounds.high[1] + 4 * bounds.size()[1] && bounds.size()[1] > 0;
  if (is_count(upper) && is_count(lower) && (upper + lower == rest || (is_apart && rest > 10))) {
    if (upper + lower != rest)
      throw InputError(
          fmt::format("it announces {} and {} points, in Lednicer's order, but has {}", upper, lower, rest));
    points.erase(points.begin());
    std::reverse(points.begin(), points.begin() + static_cast<std::ptrdiff_t>(upper));
  } else if (const auto again = std::find(points.begin() + 2, points.end(), points[0]); points.end() - again > 2) {
    std::reverse(points.begin(), again);  // the same order, without the counts
  }
  return points;
}

std::vector<Point> read_outline(const std::filesystem::path& file) {
  return parse_shape_file(file, [](std::string_view bytes, const std::string& /*extension*/) {
    return parse_outline(without_typography(decode_text(bytes, "the file")));
  });
}

Mesh prism(const std::vector<Point>& outline, double low, double high) {
  const auto vertex = [&](std::size_t i, double z) {
    return Point{outline[i % outline.size()][0], outline[i % outline.size()][1], z};
  };
  Mesh mesh;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    mesh.add(vertex(i, low), vertex(i + 1, low), vertex(i + 1, high));
    mesh.add(vertex(i, low), vertex(i + 1, high), vertex(i, high));
  }
  for (const auto& [a, b, c] : triangulate(outline)) {
    mesh.add(vertex(a, high), vertex(b, high), vertex(c, high));
    mesh.add(vertex(c, low), vertex(b, low), vertex(a, low));
  }
  return mesh;
}

/// The formulas of NACA Report 460, with the last coefficient changed so that the trailing edge closes.
std::vector<Point> naca_outline(const NacaForm& naca) {
  using std::numbers::pi;
  constexpr int points = 400;
  std::vector<Point> outline;
  for (int i = 0; i < points; ++i) {
    const double x = (1 + std::cos(2 * pi * i / points)) / 2;
    const double half =
        5 * naca.thickness * (0.2969 * std::sqrt(x) + x * (-0.1260 + x * (-0.3516 + x * (0.2843 - 0.1036 * x))));
    const double p = naca.camber_place;
    const double bend = naca.camber / std::pow(x < p ? p : 1 - p, 2);
    const double angle = std::atan(2 * bend * (p - x));
    const Point middle{x, naca.camber - bend * (x - p) * (x - p), 0};
    const Point normal{-std::sin(angle), std::cos(angle), 0};
    outline.push_back(naca.leading_edge + naca.chord * (middle + (2 * i < points ? half : -half) * normal));
  }
  return outline;
}

}  // namespace millrace
