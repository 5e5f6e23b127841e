#include "solver/grid/axis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "solver/error.hpp"

namespace millrace {
namespace {

template <class Fraction>
Axis mapped_axis(Interval range, int cells, Fraction fraction) {
  std::vector<double> faces(cells + 1, range.low);
  for (int i = 1; i < cells; ++i) faces[i] += (range.high - range.low) * fraction(static_cast<double>(i) / cells);
  faces.back() = range.high;
  return Axis(std::move(faces));
}

/// ratio + ratio^2 + ... + ratio^count
double series(double ratio, int count) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum = ratio * (1 + sum);
  return sum;
}

/// The fewest widths, in core cells, that fill `length` in a geometric series within the growth limit.
std::optional<std::vector<double>> growing_widths(double length, double growth) {
  constexpr double slack = 1e-9;
  if (length < slack) return std::vector<double>{};
  const int count =
      std::max(1, static_cast<int>(std::ceil(std::log1p(length * (growth - 1) / growth) / std::log(growth) - slack)));
  double low = 1 / growth;
  double high = growth;
  if (series(low, count) > length * (1 + slack)) return std::nullopt;
  for (int i = 0; i < std::numeric_limits<double>::digits + 8; ++i) {
    const double middle = (low + high) / 2;
    (series(middle, count) < length ? low : high) = middle;
  }
  std::vector<double> widths(count, low);
  for (int i = 1; i < count; ++i) widths[i] *= widths[i - 1];
  return widths;
}

}  // namespace

Axis::Axis(std::vector<double> faces) : faces_(std::move(faces)) {
  const double rounding = 8 * std::numeric_limits<double>::epsilon() * std::max(std::abs(low()), std::abs(high()));
  for (int i = 0; i <= cells(); ++i) uniform_ &= std::abs(low() + length() * i / cells() - faces_[i]) <= rounding;
}

int Axis::cell_at(double coordinate) const {
  return static_cast<int>(std::upper_bound(faces_.begin() + 1, faces_.end() - 1, coordinate) - faces_.begin()) - 1;
}

double Axis::smallest_width() const {
  double result = width(0);
  for (int i = 1; i < cells(); ++i) result = std::min(result, width(i));
  return result;
}

double Axis::largest_width() const {
  double result = width(0);
  for (int i = 1; i < cells(); ++i) result = std::max(result, width(i));
  return result;
}

Axis uniform_axis(Interval range, int cells) {
  return mapped_axis(range, cells, [](double s) { return s; });
}

Axis tanh_axis(Interval range, int cells, double steepness, Toward toward) {
  const auto shape = [steepness](double s) { return std::tanh(steepness * s) / std::tanh(steepness); };
  return mapped_axis(range, cells, [&](double s) {
    if (toward == Toward::both) return (1 + shape(2 * s - 1)) / 2;
    return toward == Toward::min ? 1 + shape(s - 1) : shape(s);
  });
}

Axis refined_axis(Interval range, Interval core, double spacing, double growth) {
  // A margin of a few cells may fit no series; a slightly finer core then mends it.
  constexpr int finest_core = 4;
  const int fewest = std::max(2, static_cast<int>(std::ceil((core.high - core.low) / spacing * (1 - 1e-12))));
  for (int cells = fewest; cells <= finest_core * fewest; ++cells) {
    const double width = (core.high - core.low) / cells;
    const auto below = growing_widths((core.low - range.low) / width, growth);
    const auto above = growing_widths((range.high - core.high) / width, growth);
    if (!below || !above) continue;
    std::vector<double> faces = uniform_axis(core, cells).faces();
    for (const double next : *above) faces.push_back(faces.back() + next * width);
    std::ranges::reverse(faces);
    for (const double next : *below) faces.push_back(faces.back() - next * width);
    std::ranges::reverse(faces);
    faces.front() = range.low;
    faces.back() = range.high;
    return Axis(std::move(faces));
  }
  throw InputError(
      "the margin between the refined range and the end of the axis is too thin for this growth: "
      "extend the refined range to the end, or allow more growth");
}

}  // namespace millrace
