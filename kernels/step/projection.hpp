// The two stencils around the pressure solve: L p = D u*, then u = u* - G p.
#pragma once

#include "kernels/grid/geometry.hpp"
#include "kernels/step/clock.hpp"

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

/// The velocity on a cell's own faces. Needs no ghosts: on a periodic axis, the first cell's low face is the last
/// cell's high one.
template <class T>
struct FaceVelocity {
  const Components<T>& velocity;
  const Geometry<T>& geometry;
  Int3 at;

  MILLRACE_HD T operator()(int c, Int3 shift = {}) const {
    const Offset here = geometry.layout(at);
    if (shift[c] == 0) return velocity[c][here];
    if (c > 0) return velocity[c][here + geometry.to_low_face(c, at[c])];
    // Loading both candidates keeps a CPU's row free of gathers.
    const T before = velocity[0][here - 1];
    const T before_first = velocity[0][geometry.layout({0, at[1], at[2]}) + geometry.to_low_face(0, 0)];
    return at[0] == 0 ? before_first : before;
  }
};

template <class T, int Dim>
struct Divergence {
  Geometry<T> geometry;
  Components<T> velocity;
  T* result;

  MILLRACE_HD void operator()(Int3 at) const {
    result[geometry.layout(at)] =
        divergence<Dim, T>(FaceVelocity<T>{velocity, geometry, at}, LocalSpacing<T>{geometry, at});
  }
};

/// Corrects each cell's high faces. With `Watch`, after stage 0, it returns the largest change inside the box.
template <class T, int Dim, bool Watch = false>
struct Correct {
  Geometry<T> geometry;
  Components<T> predicted, velocity;
  const T* pressure;
  Components<T> base{};

  MILLRACE_HD MaxNorm operator()(Int3 at) const {
    const Offset here = geometry.layout(at);
    std::array<T, Dim> result;
    MaxNorm change = 0;
    for_axes<Dim>([&](int c) {
      const T unprojected = predicted[c][here];
      result[c] = corrected(unprojected, geometry.axes[c].gain[at[c]], pressure[here],
                            pressure[here + geometry.layout.stride(c)]);
      if (Watch) {
        // Not read from `velocity`: on a GPU, a store that overtakes a load of its own address is several times slower.
        const MaxNorm moved = to_max_norm(result[c] - wray::starting_value(unprojected, base[c][here]));
        change = larger(change, geometry.is_interior_face(c, at) ? moved : 0);
      }
    });
    for_axes<Dim>([&](int c) { velocity[c][here] = result[c]; });
    return change;
  }
};

}  // namespace millrace
