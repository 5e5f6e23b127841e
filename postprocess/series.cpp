#include "postprocess/series.hpp"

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

double frequency(std::span<const double> times, std::span<const double> values) {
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
    case Reduce::frequency: return frequency(times, values);
    default: return values.back();
  }
}

}  // namespace millrace
