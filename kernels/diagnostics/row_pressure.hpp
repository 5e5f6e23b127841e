// The pressure that a history row's openings and monitors read.
#pragma once

#include "kernels/portable.hpp"

namespace millrace {

template <class T>
struct RowPressure {
  const T* values;
  const double* mean;      ///< of the values
  const double* interval;  ///< unless null, they are integrals over that time

  MILLRACE_HD double scaled(double value) const { return interval != nullptr ? value / *interval : value; }
  MILLRACE_HD double above_mean(double value) const { return scaled(value - *mean); }
};

}  // namespace millrace
