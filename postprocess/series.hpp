// Reductions of a history column.
#pragma once

#include <span>

#include "solver/case/case.hpp"

namespace millrace {

/// The samples join by straight lines, so `mean` is weighted by time. `frequency` counts upward crossings of that mean,
/// in cycles per unit time. The result is NaN if the series is empty, holds a NaN, or has no whole cycle to count.
double reduce_series(Reduce reduce, std::span<const double> times, std::span<const double> values);

}  // namespace millrace
