// What the tiled step does on faces that its marching kernel cannot mirror: open, patched, or not uniform.
#pragma once

#include "kernels/step/ghosts.hpp"
#include "kernels/step/open_faces.hpp"
#include "kernels/step/unprojected.hpp"

namespace millrace {

/// Gives the unprojected velocity the ghosts of the corrected one, and the pressure its own.
template <class T, int Dim>
struct FillFusedGhosts {
  static constexpr bool gpu_only = true;

  Geometry<T> geometry;
  FusedVelocities<T, Dim> velocities;
  FillVelocityGhosts<T, Dim> of_velocity;
  FillPressureGhosts<T, Dim> of_pressure;

  MILLRACE_HD void operator()(Int3 number) const {
    const FacePoint point = of_velocity.shell.point(number[0]);
    if (of_velocity.shell.kinds[point.face] == FaceKind::periodic) return;
    of_velocity.fill(point, velocities.unprojected(), [&](int c, Int3 at) {
      const int low = at[c] < 0 ? 1 : 0;
      return velocities.around(geometry, at + along(c, low))(c, along(c, -low));
    });
    of_pressure(number);
  }
};

/// Over the two faces across one axis: balances the flux, and gives the divergence the high face's. It takes the low
/// one's as it does on the low side of any tile.
template <class T, int Dim>
struct FinishOpenFaces {
  static constexpr bool gpu_only = true;

  Geometry<T> geometry;
  FusedVelocities<T, Dim> velocities;
  BalanceFlux<T, Dim> balance;  ///< unless its area is zero
  int axis;
  T* divergence;

  MILLRACE_HD void operator()(Int3 on_faces) const {
    const int number = balance.shell.first[face_of(axis, false)] + on_faces[0];
    const FacePoint point = balance.shell.point(number);
    if (!is_open(balance.shell.kind(point.face, number)) || balance.shell.on_rim(point)) return;
    const Offset on_box = geometry.layout(point.on_box());
    T& u = velocities.result()[axis][on_box];
    if (balance.adjusted_area > 0) u += balance.change(point, number);
    if (is_high(point.face))
      divergence[on_box] += u * geometry.axes[axis].inverse_width[geometry.layout.cells[axis] - 1];
  }
};

}  // namespace millrace
