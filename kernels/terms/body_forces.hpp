// The accelerations of a case: prescribed, of the frame, and from buoyancy.
#pragma once

#include "kernels/grid/cell_flags.hpp"
#include "kernels/step/tabulated.hpp"

namespace millrace {

/// -2 rotation x u - drag u
template <class T>
struct FrameForce {
  std::array<T, 3> rotation;
  T drag;

  template <int Dim, class Velocity>
  MILLRACE_HD T coriolis(int c, const Velocity& u) const {
    T sum = 0;
    for_axes<Dim>([&](int d) {
      if (d == c) return;
      const T doubled = (u(d) + u(d, along(c)) + u(d, along(d, -1)) + u(d, along(c) + along(d, -1))) / 2;
      sum += (d == (c + 1) % 3 ? 1 : -1) * rotation[3 - c - d] * doubled;
    });
    return sum;
  }
};

/// The mean is a plain one, so that buoyancy gives the flow exactly the potential energy that advection takes.
template <class T>
struct Buoyancy {
  const T* scalar;
  std::array<T, 3> per_unit;
  T reference;

  /// Between two cells with these values.
  MILLRACE_HD T operator()(int c, T low, T high) const { return per_unit[c] * ((low + high) / 2 - reference); }
};

// The forces as add_force() takes them.

template <class T, int Dim, class Velocities>
struct PrescribedAndFrameForce {
  static constexpr bool gpu_only = Velocities::gpu_only;

  Geometry<T> geometry;
  Velocities velocities;
  std::array<ProductField<T>, 3> prescribed;
  FrameForce<T> frame;

  MILLRACE_HD T operator()(int c, Offset /*here*/, Int3 at) const {
    const auto u = velocities.around(geometry, at);
    return prescribed[c].template value<Dim>(at) - frame.drag * u(c) + frame.template coriolis<Dim>(c, u);
  }
};

template <class T>
struct BuoyancyForce {
  Layout layout;
  const CellFlags* flags;  ///< the scalar's
  Buoyancy<T> buoyancy;

  MILLRACE_HD T operator()(int c, Offset here, Int3 /*at*/) const {
    // A cell that a body holds at its value stores none.
    const Offset next = here + layout.stride(c);
    const T own = buoyancy.scalar[here];
    const T other = buoyancy.scalar[next];
    const T low = flags[here].if_set(CellFlags::active_bit, own, other);
    return buoyancy(c, low, flags[next].if_set(CellFlags::active_bit, other, low));
  }
};

/// The forces as the fused kernels take them. All zeros are none.
template <class T>
struct FusedForces {
  static constexpr int most_buoyant = 2;

  std::array<ProductField<T>, 3> prescribed;
  bool is_prescribed;
  bool changes;  ///< what is prescribed
  bool rotates;
  FrameForce<T> frame;
  int buoyant_count;
  std::array<Buoyancy<T>, most_buoyant> buoyancy;

  /// `scalar(i, shift)` is a buoyant scalar around the cell.
  template <int Dim, class Scalar>
  MILLRACE_HD void add_buoyancy(std::array<T, Dim>& sums, const Scalar& scalar) const {
    static_assert(most_buoyant == 2);
    for_axes<most_buoyant>([&](int i) {
      if (i < buoyant_count)
        for_axes<Dim>([&](int c) { sums[c] += buoyancy[i](c, scalar(i, Int3{}), scalar(i, along(c))); });
    });
  }
};

}  // namespace millrace
