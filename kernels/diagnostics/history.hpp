// The history on the device: one buffer of rows, whose columns the terms and the diagnostics fill.
#pragma once

#include "kernels/step/clock.hpp"

namespace millrace {

/// The row that the clock is about to count.
struct HistoryColumns {
  double* rows;
  int width;
  const Clock* clock;

  MILLRACE_HD double& operator[](int column) const { return rows[Offset{clock->rows} * width + column]; }
};

/// A column that needs no kernel of its own: a weighted sum of a few neighbouring numbers on the device.
struct WeightedColumn {
  int column;
  int count;
  const double* values;
  std::array<double, 6> weights;

  MILLRACE_HD double operator()() const {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum = std::fma(weights[i], values[i], sum);
    return sum;
  }
};

}  // namespace millrace
