// The kernels that transport a scalar in a fused step, where the marching kernel does not.
#pragma once

#include "kernels/step/unprojected.hpp"
#include "kernels/terms/scalars.hpp"

namespace millrace {

/// AdvanceScalar and the links in one kernel, for the strips. An explicit stage also writes the periodic ghosts, and
/// returns its change.
template <class T, int Dim, bool Bounded, bool Implicit>
struct AdvanceFusedScalar {
  static constexpr bool gpu_only = true;

  AdvanceScalar<T, Dim, Bounded, Implicit> scalar;
  FusedVelocities<T, Dim> velocities;
  Shell<Dim> shell;
  const ScalarLink* links;
  const int* link_of_point;  ///< over the shell
  Spread implicit;
  bool runs_beside_previous;  ///< see for_each_kernel

  MILLRACE_HD MaxNorm operator()(Int3 at) const { return advance(velocities.around(scalar.geometry, at)); }

  MILLRACE_HD MaxNorm advance(const CorrectingVelocity<T, Dim>& around) const {
    const Geometry<T>& geometry = scalar.geometry;
    const Int3 at = around.at;
    const Offset here = geometry.layout(at);
    std::array<std::array<T, 2>, Dim> on_faces;
    bool is_on_box = false;
    for_axes<Dim>([&](int d) {
      on_faces[d] = {around(d, along(d, -1)), around(d)};
      is_on_box |= around.is_beyond(d, -1) || around.is_beyond(d, 1);
    });
    const T own = scalar.values[here];
    ScalarUpdate<T> update =
        scalar.update(at, own_flags(scalar, at), [&](int d, Int3 shift = {}) { return on_faces[d][shift[d] + 1]; });
    if (is_on_box) {
      const auto for_sides = [](const auto& body) {
        for_axes<Dim>([&](int d) {
          body(d, -1);
          body(d, 1);
        });
      };
      LinkSum sum(own, implicit);
      for_sides([&](int d, int side) {
        if (around.is_outside(d, side))
          sum.add(links[link_of_point[shell.number(face_of(d, side > 0), at)]], on_faces[d][side > 0 ? 1 : 0]);
      });
      update = sum.apply(update, scalar.stage, scalar.clock->dt);
      for_sides([&](int d, int side) {
        if (!Implicit && around.is_beyond(d, side) && geometry.axes[d].wraps)
          scalar.result[here - side * geometry.layout.cells[d] * geometry.layout.stride(d)] = update.value;
      });
    }
    scalar.store(here, update);
    return to_max_norm(update.value - own);
  }
};

/// The same over the shell, for the cells that the marching kernel leaves: those beside a face that is not periodic.
template <class T, int Dim, bool Bounded, bool Implicit>
struct AdvanceScalarBesideFaces {
  static constexpr bool gpu_only = true;

  AdvanceFusedScalar<T, Dim, Bounded, Implicit> cells;

  MILLRACE_HD MaxNorm operator()(Int3 number) const {
    const FacePoint point = cells.shell.point(number[0]);
    const auto around = cells.velocities.around(cells.scalar.geometry, point.at + point.inward());
    int first_face = -1;  // which takes a cell on an edge
    for_axes<Dim>([&](int d) {
      if (first_face < 0 && around.is_outside(d, -1)) first_face = face_of(d, false);
      if (first_face < 0 && around.is_outside(d, 1)) first_face = face_of(d, true);
    });
    return first_face == point.face && !cells.shell.on_rim(point) ? cells.advance(around) : 0;
  }
};

}  // namespace millrace
