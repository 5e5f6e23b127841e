#pragma once

#include <numbers>

#include "kernels/tuned/real_transform.cuh"
#include "solver/runtime/device.hpp"

namespace millrace {

template <class T>
TransformTables<T> upload_transform_tables(Device& device, int n, bool cosine) {
  const auto turns = [&](int period) {
    std::vector<Complex<T>> values(n);
    for (int k = 0; k < n; ++k) {
      const int signed_k = 2 * k > period ? k - period : k;  // a small angle has a small rounding error
      const double angle = -2 * std::numbers::pi * signed_k / period;
      values[k] = {T(std::cos(angle)), T(std::sin(angle))};
    }
    return device.upload(values);
  };
  return {turns(n), turns(4 * n), cosine};
}

}  // namespace millrace
