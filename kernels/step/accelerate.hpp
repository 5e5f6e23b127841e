// Adds a force to the momentum equation of the general step.
#pragma once

#include "kernels/grid/cell_flags.hpp"
#include "kernels/step/clock.hpp"

namespace millrace {

/// One that has been stored.
template <class T>
struct ReadForce {
  Components<T> force;

  MILLRACE_HD T operator()(int c, Offset here, Int3 /*at*/) const { return force[c][here]; }
};

/// Adds its share to a stage's result and, if it `Keeps`, to what that stage keeps for later ones. Returns the largest
/// dt |f|.
template <class T, int Dim, class Force, bool Keeps>
struct Accelerate {
  Geometry<T> geometry;
  Force acceleration;
  const CellFlags* flags;
  Components<T> result, kept;
  T result_weight;
  T kept_weight;
  const Clock* clock;
  Moment moment;

  MILLRACE_HD MaxNorm operator()(Int3 at) const { return with_flags(at, own_flags(*this, at)); }

  MILLRACE_HD MaxNorm with_flags(Int3 at, WideFlags open) const {
    const Offset here = geometry.layout(at);
    const T step = T(clock->dt);
    const T dt = moment.is_stage() ? step : 1;
    MaxNorm largest = 0;
    std::array<T, Dim> sums;
    std::array<T, Dim> kept_sums;
    for_axes<Dim>([&](int c) {
      const bool moves = geometry.is_interior_face(c, at) & open.high(c);
      const T rate = acceleration(c, here, at);
      const T change = moves ? dt * rate : 0;
      sums[c] = result[c][here] + result_weight * change;
      if (Keeps) kept_sums[c] = kept[c][here] + kept_weight * change;
      largest = larger(largest, to_max_norm(change));
    });
    for_axes<Dim>([&](int c) {
      result[c][here] = sums[c];
      if (Keeps) kept[c][here] = kept_sums[c];
    });
    return largest;
  }
};

}  // namespace millrace
