#pragma once

#include <numbers>

#include "kernels/tuned/mixed_radix.cuh"
#include "solver/linear/poisson/mixed_radix_plan.hpp"
#include "solver/runtime/device.hpp"

namespace millrace {

/// exp(-2 pi i k / period)
template <class T>
Complex<T> root_of_unity(int k, int period) {
  const int signed_k = 2 * k > period ? k - period : k;  // a small angle has a small rounding error
  const double angle = -2 * std::numbers::pi * signed_k / period;
  return {T(std::cos(angle)), T(std::sin(angle))};
}

template <class T>
TransformTables<T> upload_transform_tables(Device& device, int n, bool cosine) {
  const auto turns = [&](int period) {
    std::vector<Complex<T>> values(n);
    for (int k = 0; k < n; ++k) values[k] = root_of_unity<T>(k, period);
    return device.upload(values);
  };
  return {turns(n), turns(4 * n), cosine};
}

template <class T>
MixedRadixTables<T> upload_mixed_radix_tables(Device& device, int n, bool cosine) {
  const MixedRadixPlan plan(n);
  MixedRadixTables<T> tables{n, cosine, static_cast<int>(plan.radices.size())};
  for (int pass = 0, span = n; pass < tables.pass_count; ++pass) {
    const int root_step = n / span;
    span /= plan.radices[pass];
    tables.passes.at(pass) = RadixPass{plan.radices[pass], span, root_step, divide_up<unsigned>(1U << 31, span)};
  }
  std::vector<Complex<T>> roots;
  std::vector<Complex<T>> phases;
  std::vector<ModePair> pairs;
  for (int q = 0; q < tables.pair_count(); ++q) {
    roots.push_back(root_of_unity<T>(q, n));
    phases.push_back(root_of_unity<T>(plan.modes[q], 4 * n));
    pairs.push_back({static_cast<std::uint16_t>(plan.pairs[q][0]), static_cast<std::uint16_t>(plan.pairs[q][1])});
  }
  tables.roots = device.upload(roots);
  tables.phases = device.upload(phases);
  tables.pairs = device.upload(pairs);
  return tables;
}

}  // namespace millrace
