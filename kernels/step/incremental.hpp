// A stage in incremental form, as bodies need it, over the whole grid. With m closing the solid faces, and a = span dt:
//
//   u* = m (u + dt (weight R + zeta R_before) - a G p),   then the walls of kernels/terms/immersed.hpp
//   D m G phi = D u*
//   u = u* - m G phi,   p += phi / a
#pragma once

#include "kernels/linear/krylov.hpp"
#include "kernels/step/momentum.hpp"
#include "kernels/terms/flow_rate.hpp"

namespace millrace {

/// Returns the largest dt |R| in stage 0, and later the cell's CFL rate.
template <class T, int Dim, int Stage>
struct PredictAmongBodies {
  Geometry<T> geometry;
  const CellFlags* flags;
  Components<T> velocity, predicted, carried;
  const T* pressure;
  const MeanPressureGradient* gradient;
  const Clock* clock;
  T viscosity;

  MILLRACE_HD MaxNorm operator()(Int3 at) const { return with_flags(at, own_flags(*this, at)); }

  MILLRACE_HD MaxNorm with_flags(Int3 at, WideFlags open) const {
    const Offset here = geometry.layout(at);
    const LocalVelocity<T> u{velocity, geometry.layout, here};
    const LocalSpacing<T> spacing{geometry, at};
    const T dt = T(clock->dt);
    std::array<T, Dim> result;
    std::array<T, Dim> kept;
    T largest_change = 0;
    for_axes<Dim>([&](int c) {
      const int moves = static_cast<int>(geometry.is_interior_face(c, at)) & open.bits >> face_of(c, true);
      const T change = dt * momentum_tendency<Dim>(c, u, spacing, viscosity);
      const T before = Stage == 0 ? 0 : carried[c][here];
      T after = before;
      const T value = corrected(wray::advance_from_last(Stage, u(c), change, after) +
                                    T(wray::span(Stage)) * dt * T(gradient->acceleration[c]),
                                T(wray::span(Stage)) * dt * spacing.inverse_gap(c), pressure[here],
                                pressure[here + geometry.layout.stride(c)]);
      result[c] = either(moves, value, T{0});
      kept[c] = either(moves, after, before);  // an open face of the box has its own
      largest_change = larger(largest_change, either(moves, std::fabs(change), T{0}));
    });
    const MaxNorm max_norm = Stage == 0 ? to_max_norm(largest_change) : cell_cfl_rate<Dim, T>(u, spacing);
    for_axes<Dim>([&](int c) {
      predicted[c][here] = result[c];
      if (Stage != wray::stages - 1) carried[c][here] = kept[c];
    });
    return max_norm;
  }
};

template <class T, int Dim>
struct ZeroSolid {
  Layout layout;
  const CellFlags* flags;
  Components<T> vector;

  MILLRACE_HD void operator()(Int3 at) const {
    const Offset here = layout(at);
    for_axes<Dim>([&](int c) {
      if (!flags[here].high(c)) vector[c][here] = 0;
    });
  }
};

/// The pressure that a solve adds.
template <class T>
struct PressureIncrement {
  const T* phi;
  const Iteration* iteration;
  const Clock* clock;
  Moment moment;
  T weight;  ///< 1 / span in a stage. A tendency's phi is the whole pressure, and that of the start is none.

  MILLRACE_HD T operator()(Offset here) const { return scale() * (phi[here] - T(iteration->mean)); }
  MILLRACE_HD T scale() const { return weight / T(clock->interval(moment)); }
};

/// With `Watch` it returns the largest change of the velocity.
template <class T, int Dim, bool Watch>
struct CorrectAmongBodies {
  Geometry<T> geometry;
  const CellFlags* flags;
  Components<T> predicted, velocity;
  PressureIncrement<T> increment;
  T* pressure;

  MILLRACE_HD MaxNorm operator()(Int3 at, T added_pressure = 0) const {
    const Offset here = geometry.layout(at);
    const CellFlags open = flags[here];
    const T* phi = increment.phi;
    std::array<T, Dim> result;
    T largest_change = 0;
    for_axes<Dim>([&](int c) {
      const T gain = geometry.axes[c].gain[at[c]];
      result[c] =
          corrected(predicted[c][here], open.high(c) ? gain : 0, phi[here], phi[here + geometry.layout.stride(c)]);
      if (Watch) {
        // The store depends on the load, since on a GPU one that overtakes a load of its own address is slow.
        const T before = velocity[c][here];
        const T change = result[c] - before;
        result[c] = before + change;
        largest_change = larger(largest_change, geometry.is_interior_face(c, at) ? std::fabs(change) : 0);
      }
    });
    const T raised = pressure[here] + increment(here) + added_pressure;
    for_axes<Dim>([&](int c) { velocity[c][here] = result[c]; });
    pressure[here] = open.is_active() ? raised : 0;
    return to_max_norm(largest_change);
  }
};

}  // namespace millrace
