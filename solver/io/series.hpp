// Reductions of a history column.
#pragma once

#include <span>

#include "solver/case/case.hpp"

namespace millrace {

/// The samples join by straight lines, so `mean` is weighted by time. `frequency` counts upward crossings of that mean,
/// in cycles per unit time. The result is NaN if the series is empty, holds a NaN, or has no whole cycle to count.
double reduce_series(Reduce reduce, std::span<const double> times, std::span<const double> values);

/// The first sample from which all the series stay within, or near, the range that they cover in the last quarter
/// of the time. They share a unit, and a thousandth of the largest counts as near.
std::size_t settled_from(std::span<const double> times, const std::vector<std::vector<double>>& series);

struct Statistics {
  double mean;
  double spread;  ///< the standard deviation
  double min;
  double max;
  double frequency;  ///< NaN without a whole cycle
};

/// Weighted by time, and over whole cycles if there are any.
Statistics find_statistics(std::span<const double> times, std::span<const double> values);

}  // namespace millrace
