// A value that varies linearly in space, such as a hydrostatic pressure.
#pragma once

#include "kernels/portable.hpp"

namespace millrace {

struct LinearField {
  double constant = 0;
  std::array<double, 3> gradient{};

  MILLRACE_HD double operator()(const std::array<double, 3>& point) const {
    return constant + gradient[0] * point[0] + gradient[1] * point[1] + gradient[2] * point[2];
  }

  bool operator==(const LinearField&) const = default;
};

}  // namespace millrace
