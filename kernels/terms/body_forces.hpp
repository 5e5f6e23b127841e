// The accelerations of a case: prescribed, of the frame, and from buoyancy.
#pragma once

#include "kernels/grid/cell_flags.hpp"
#include "kernels/step/expressions.hpp"

namespace millrace {

template <class T>
struct Acceleration {
  std::array<T, 3> uniform;
  Components<T> field;  ///< null if it is uniform and steady

  MILLRACE_HD T operator()(int c, Offset here, Int3 /*at*/ = {}) const {
    return field[0] != nullptr ? field[c][here] : uniform[c];
  }
};

/// At the time at which a stage starts.
template <class T, int Dim>
struct EvaluateAcceleration {
  Geometry<T> geometry;
  VectorCode code;
  Components<T> field;
  const Clock* clock;
  Moment moment;

  MILLRACE_HD void operator()(Int3 at) const {
    const double time = clock->time_before(moment);
    for (int c = 0; c < Dim; ++c)
      field[c][geometry.layout(at)] = T(code[c](geometry.template position<Dim>(c, at), time));
  }
};

/// The prescribed acceleration, less 2 rotation x u and drag u.
template <class T, int Dim>
struct SumAccelerations {
  Layout layout;
  Acceleration<T> prescribed;
  Components<T> velocity, total;
  std::array<T, 3> rotation;
  T drag;

  MILLRACE_HD void operator()(Int3 at) const {
    const LocalVelocity<T> u{velocity, layout, layout(at)};
    for_axes<Dim>([&](int c) {
      T sum = prescribed(c, u.here) - drag * u(c);
      for_axes<Dim>([&](int d) {
        if (d == c) return;
        const T doubled = (u(d) + u(d, along(c)) + u(d, along(d, -1)) + u(d, along(c) + along(d, -1))) / 2;
        sum += (d == (c + 1) % 3 ? 1 : -1) * rotation[3 - c - d] * doubled;
      });
      total[c][u.here] = sum;
    });
  }
};

/// The mean is a plain one, so that buoyancy gives the flow exactly the potential energy that advection takes.
template <class T, int Dim>
struct AddBuoyancy {
  Layout layout;
  const CellFlags* flags;  ///< the scalar's
  const T* scalar;
  Components<T> total;
  std::array<T, 3> buoyancy;
  T reference;

  MILLRACE_HD void operator()(Int3 at) const {
    const Offset here = layout(at);
    for_axes<Dim>([&](int c) {
      // A cell that a body holds at its value stores none.
      const Offset next = here + layout.stride(c);
      const T low = scalar[flags[here].is_active() ? here : next];
      const T high = flags[next].is_active() ? scalar[next] : low;
      total[c][here] += buoyancy[c] * ((low + high) / 2 - reference);
    });
  }
};

/// Adds its share to a stage's result and to what that stage keeps for later ones. Returns the largest dt |f|.
template <class T, int Dim, class Force>
struct Accelerate {
  Geometry<T> geometry;
  Force acceleration;
  const CellFlags* flags;  ///< null without bodies
  Components<T> result, kept;
  T result_weight;
  T kept_weight;
  const Clock* clock;
  Moment moment;

  MILLRACE_HD MaxNorm operator()(Int3 at) const {
    const Offset here = geometry.layout(at);
    const T dt = T(clock->interval(moment));
    MaxNorm max_norm = 0;
    std::array<T, Dim> sums;
    std::array<T, Dim> kept_sums;
    for_axes<Dim>([&](int c) {
      const bool moves = geometry.is_interior_face(c, at) & (flags == nullptr || flags[here].high(c));
      const T rate = acceleration(c, here, at);
      const T change = moves ? dt * rate : 0;
      sums[c] = result[c][here] + result_weight * change;
      kept_sums[c] = kept_weight != 0 ? kept[c][here] + kept_weight * change : 0;
      max_norm = larger(max_norm, to_max_norm(change));
    });
    for_axes<Dim>([&](int c) {
      result[c][here] = sums[c];
      if (kept_weight != 0) kept[c][here] = kept_sums[c];
    });
    return max_norm;
  }
};

}  // namespace millrace
