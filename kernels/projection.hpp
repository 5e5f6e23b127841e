// The two stencils around the pressure solve: L p = D u*, then u = u* - G p.
#pragma once

#include "kernels/geometry.hpp"

namespace millrace {

template <int Dim, class T, class Velocity, class Spacing>
MILLRACE_HD T divergence(const Velocity& u, const Spacing& spacing) {
  T sum = 0;
  for_axes<Dim>([&](int d) { sum += (u(d) - u(d, along(d, -1))) * spacing.inverse_width(d); });
  return sum;
}

/// u* - dp/dx on one face. The rounding is spelled out for the GPU, where a fused step and the kernel that leaves it
/// must agree to the bit for a resume to be exact.
template <class T>
MILLRACE_HD T corrected(T predicted, T gain, T pressure, T next_pressure) {
#ifdef __CUDA_ARCH__
  return fma(gain, pressure - next_pressure, predicted);
#else
  return predicted + gain * (pressure - next_pressure);
#endif
}

template <class T, int Dim>
struct Divergence {
  Geometry<T> geometry;
  Components<T> velocity;
  T* result;

  MILLRACE_HD void operator()(Int3 at) const {
    const Offset here = geometry.layout(at);
    result[here] = divergence<Dim, T>(LocalVelocity<T>{velocity, geometry.layout, here}, LocalSpacing<T>{geometry, at});
  }
};

/// Corrects each cell's high faces. Returns the largest change that this makes to `velocity` inside the box.
template <class T, int Dim>
struct Correct {
  Geometry<T> geometry;
  Components<T> predicted, velocity;
  const T* pressure;

  MILLRACE_HD Peak operator()(Int3 at) const {
    const Offset here = geometry.layout(at);
    std::array<T, Dim> result;
    Peak change = 0;
    for_axes<Dim>([&](int c) {
      result[c] = corrected(predicted[c][here], geometry.axes[c].gain[at[c]], pressure[here],
                            pressure[here + geometry.layout.stride(c)]);
      const Peak moved = to_peak(result[c] - velocity[c][here]);
      change = larger(change, geometry.is_interior_face(c, at) ? moved : 0);
    });
    for_axes<Dim>([&](int c) { velocity[c][here] = result[c]; });
    return change;
  }
};

}  // namespace millrace
