#include "solver/io/series.hpp"

#include <algorithm>

namespace millrace {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

double time_mean(std::span<const double> times, std::span<const double> values) {
  if (times.back() == times.front()) return values.back();
  double integral = 0;
  for (std::size_t i = 1; i < times.size(); ++i)
    integral += (values[i] + values[i - 1]) / 2 * (times[i] - times[i - 1]);
  return integral / (times.back() - times.front());
}

/// The times at which the series rises through its mean.
std::vector<double> rises(std::span<const double> times, std::span<const double> values) {
  const double mean = time_mean(times, values);
  // A crossing counts only after a real dip, so that ripples near the mean add none.
  const double dip = mean - (mean - std::ranges::min(values)) / 4;
  std::vector<double> crossings;
  bool dipped = false;
  for (std::size_t i = 1; i < times.size(); ++i) {
    dipped |= values[i - 1] < dip;
    if (!dipped || values[i] < mean) continue;
    crossings.push_back(std::lerp(times[i - 1], times[i], (mean - values[i - 1]) / (values[i] - values[i - 1])));
    dipped = false;
  }
  return crossings;
}

double frequency(const std::vector<double>& crossings) {
  if (crossings.size() < 2) return undefined;
  return static_cast<double>(crossings.size() - 1) / (crossings.back() - crossings.front());
}

}  // namespace

double reduce_series(Reduce reduce, std::span<const double> times, std::span<const double> values) {
  if (values.empty() || std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return undefined;
  switch (reduce) {
    case Reduce::min: return std::ranges::min(values);
    case Reduce::max: return std::ranges::max(values);
    case Reduce::mean: return time_mean(times, values);
    case Reduce::frequency: return frequency(rises(times, values));
    default: return values.back();
  }
}

std::size_t settled_from(std::span<const double> times, const std::vector<std::vector<double>>& series) {
  const auto quarter = std::ranges::lower_bound(times, std::lerp(times.front(), times.back(), 0.75)) - times.begin();
  double largest = 0;
  for (const std::vector<double>& values : series) {
    for (const double value : std::span(values).subspan(quarter)) largest = std::max(largest, std::abs(value));
  }
  std::size_t first = 0;
  for (const std::vector<double>& values : series) {
    const auto [low, high] = std::ranges::minmax(std::span(values).subspan(quarter));
    const double slack = 0.1 * (high - low) + 1e-3 * largest;
    std::size_t i = quarter;
    while (i > 0 && values[i - 1] >= low - slack && values[i - 1] <= high + slack) --i;
    first = std::max(first, i);
  }
  return first;
}

Statistics find_statistics(std::span<const double> times, std::span<const double> values) {
  const auto [low, high] = std::ranges::minmax(values);
  const std::vector<double> crossings = rises(times, values);
  if (crossings.size() >= 2) {
    const auto first = std::ranges::lower_bound(times, crossings.front()) - times.begin();
    const auto count = std::ranges::lower_bound(times, crossings.back()) - times.begin() - first + 1;
    times = times.subspan(first, count);
    values = values.subspan(first, count);
  }
  const double mean = time_mean(times, values);
  std::vector<double> squares(values.size());
  std::ranges::transform(values, squares.begin(), [&](double value) { return (value - mean) * (value - mean); });
  return {mean, std::sqrt(time_mean(times, squares)), low, high, frequency(crossings)};
}

}  // namespace millrace
