// A stage with implicit diffusion. With a = span dt, b as Spread gives it, and N the terms that stay explicit:
//
//   (1 - b L) change = dt (weight N + zeta N_before) + a (nu L u - G p)
//   u* = u + change,   L phi = D u*,   u = u* - G phi,   p += (phi - b L phi) / a
//
// L may be the second difference along the last axis alone, and N then has the others.
#pragma once

#include "kernels/step/incremental.hpp"

namespace millrace {

/// The terms that go with the scheme's weights, and those that act over the stage's whole span.
template <class T>
struct SplitTendency {
  T stepped;
  T spanned;
};

template <class Velocity, class Spacing>
MILLRACE_HD auto curvature(int c, int d, const Velocity& u, const Spacing& spacing) {
  return (slope(c, d, 0, u, spacing) - slope(c, d, -1, u, spacing)) * inverse_length(c, d, spacing);
}

/// The implicit viscosity's terms are added to `spanned`.
template <int Dim, class T, class Velocity, class Spacing>
MILLRACE_HD SplitTendency<T> split_tendency(int c, const Velocity& u, const Spacing& spacing,
                                            const std::array<T, 3>& explicit_viscosity,
                                            const std::array<T, 3>& implicit_viscosity, T spanned) {
  T stepped = 0;
  for_axes<Dim>([&](int d) {
    const T second_difference = curvature(c, d, u, spacing);
    const T advected = four_advected(c, d, -1, u, spacing) - four_advected(c, d, 0, u, spacing);
    stepped += advected * (inverse_length(c, d, spacing) / 4) + explicit_viscosity[d] * second_difference;
    spanned += implicit_viscosity[d] * second_difference;
  });
  return {stepped, spanned};
}

/// The right-hand side. Returns the cell's CFL rate.
template <class T, int Dim, int Stage>
struct PredictChange {
  using NeedsManyRegisters = void;

  Geometry<T> geometry;
  const CellFlags* flags;
  Components<T> velocity, change, carried;
  const T* pressure;
  const MeanPressureGradient* gradient;
  const Clock* clock;
  std::array<T, 3> explicit_viscosity, implicit_viscosity;  ///< along each axis

  MILLRACE_HD MaxNorm operator()(Int3 at) const { return with_flags(at, own_flags(*this, at)); }

  MILLRACE_HD MaxNorm with_flags(Int3 at, WideFlags open) const {
    const Offset here = geometry.layout(at);
    const LocalVelocity<T> u{velocity, geometry.layout, here};
    const LocalSpacing<T> spacing{geometry, at};
    const T dt = T(clock->dt);
    std::array<T, Dim> result;
    std::array<T, Dim> kept;
    for_axes<Dim>([&](int c) {
      const auto [stepped, spanned] = split_tendency<Dim>(
          c, u, spacing, explicit_viscosity, implicit_viscosity,
          T(gradient->acceleration[c]) +
              spacing.inverse_gap(c) * (pressure[here] - pressure[here + geometry.layout.stride(c)]));
      const bool moves = geometry.is_interior_face(c, at) & open.high(c);
      const T before = Stage == 0 ? 0 : carried[c][here];
      T after = before;
      const T value = wray::advance_from_last(Stage, T(wray::span(Stage)) * dt * spanned, dt * stepped, after);
      result[c] = moves ? value : 0;
      kept[c] = moves ? after : before;  // an open face of the box has its own
    });
    const MaxNorm cfl_rate = cell_cfl_rate<Dim, T>(u, spacing);
    for_axes<Dim>([&](int c) {
      change[c][here] = result[c];
      if (Stage != wray::stages - 1) carried[c][here] = kept[c];
    });
    return cfl_rate;
  }
};

/// Moves what changes on one face of the box into the right-hand side, and sets the face's own new values aside.
template <class T, int Dim>
struct AddFaceChange {
  Shell<Dim> shell;
  Geometry<T> geometry;
  int face;
  const CellFlags* flags;
  Components<T> velocity, change, prescribed;
  T* set_aside;
  Spread spread;  ///< along the face's axis

  MILLRACE_HD void operator()(Int3 on_face) const {
    const int number = shell.first[face] + on_face[0];
    const FacePoint point = shell.point(number);
    if (shell.on_rim(point)) return;
    const Layout& layout = geometry.layout;
    const AxisTables<T>& across = geometry.axes[point.axis()];
    const T inverse_width = across.inverse_width[point.at[point.axis()]];
    const T pull = T(spread()) * inverse_width;
    for (int c = 0; c < Dim; ++c) {
      const FaceKind kind = shell.kind(face, c, number);
      const Int3 inside = (c == point.axis() ? point.on_box() : point.at) + point.inward();
      const bool moves = geometry.is_interior_face(c, inside) && flags[layout(inside)].high(c);
      T added = 0;
      if (c == point.axis() && is_open(kind)) {
        const Offset on_box = layout(point.on_box());
        set_aside[number] = change[c][on_box];
        change[c][on_box] = 0;
        if (kind != FaceKind::pressure && flags[layout(point.at + point.inward())].has(face))
          added = across.inverse_gap[inside[c]] * (set_aside[number] - velocity[c][on_box]);
      } else if (c != point.axis() && is_prescribed(kind)) {
        added =
            inverse_width * (2 * prescribed[c][number] - velocity[c][layout(point.at)] - velocity[c][layout(inside)]);
      }
      if (moves) change[c][layout(inside)] += pull * added;
    }
  }
};

/// Sets u* on the box. A pressure face changes as its neighbour has, but for their own pressure gradients. Viscosity
/// damps what a gradient does to the neighbour, so that difference is damped too, by a factor that is 1 to second
/// order.
template <class T, int Dim>
struct RestoreFaces {
  Shell<Dim> shell;
  Geometry<T> geometry;
  const CellFlags* flags;
  Components<T> velocity, predicted;
  const T* set_aside;
  const T* pressure;
  const T* face_pressure;  ///< over the shell
  Spread spread;
  T span;

  MILLRACE_HD void operator()(Int3 number) const {
    const FacePoint point = shell.point(number[0]);
    const FaceKind kind = shell.kind(point.face, number[0]);
    if (kind == FaceKind::periodic || shell.on_rim(point)) return;
    const int c = point.axis();
    const Offset on_box = geometry.layout(point.on_box());
    if (kind != FaceKind::pressure) {
      predicted[c][on_box] = is_open(kind) ? set_aside[number[0]] : 0;
      return;
    }
    const auto gradient = [&](Int3 at) {
      return geometry.axes[c].gain[at[c]] * (pressure[geometry.layout(at + along(c))] - pressure[geometry.layout(at)]);
    };
    const Int3 inside = point.on_box() + point.inward();
    const Offset beside = geometry.layout(inside);
    const bool moves = flags[beside].high(c);
    const T push = 2 * geometry.axes[c].inverse_width[point.at[c]] * face_pressure[number[0]];
    const T difference =
        (moves ? gradient(inside) : 0) + (is_high(point.face) ? -push : push) - gradient(point.on_box());
    T stiffness = 0;
    for_axes<Dim>([&](int d) {
      const T inverse_width = geometry.axes[d].inverse_width[point.at[d]];
      stiffness += 2 * T(spread()) * inverse_width * inverse_width;
    });
    predicted[c][on_box] = velocity[c][on_box] + (moves ? predicted[c][beside] - velocity[c][beside] : 0) +
                           span * T(spread.clock->dt) * difference / std::sqrt(1 + stiffness * stiffness);
  }
};

/// With `Watch` it returns the largest change of the velocity.
template <class T, int Dim, bool Watch>
struct CorrectAfterDiffusion {
  CorrectAmongBodies<T, Dim, Watch> correct;
  std::array<T, 3> viscosity;  ///< along each axis, as far as it is implicit
  Spread spread;

  MILLRACE_HD MaxNorm operator()(Int3 at) const {
    const T* phi = correct.increment.phi + correct.geometry.layout(at);
    const MaskedLaplacian<T, Dim> laplacian{correct.geometry, correct.flags};
    return correct(at, -T(spread.share()) * laplacian.sum_over_links(at, [&](int d, int side) {
      return viscosity[d] * (phi[side * correct.geometry.layout.stride(d)] - phi[0]);
    }));
  }
};

/// The pressure's part of that, for the fused step: L has the last axis alone, which is not periodic.
template <class T>
struct HeldPressureRise {
  T inverse_span;  ///< of the stage
  T viscosity;
  Spread spread;

  /// Of phi, and of L phi.
  MILLRACE_HD std::array<T, 2> weights() const {
    return {inverse_span / T(spread.clock->dt), -T(spread.share()) * viscosity};
  }

  /// `phi` holds the cell's value between those of its neighbours along d; beyond a face, its own again.
  template <class Spacing>
  MILLRACE_HD static T of(const std::array<T, 2>& weights, const std::array<T, 3>& phi, int d, const Spacing& spacing) {
    const T slopes = spacing.inverse_gap(d, -1) * (phi[0] - phi[1]) + spacing.inverse_gap(d) * (phi[2] - phi[1]);
    return weights[0] * phi[1] + weights[1] * spacing.inverse_width(d) * slopes;
  }
};

template <class T, int Dim>
struct RaiseHeldPressure {
  static constexpr bool gpu_only = true;

  Geometry<T> geometry;
  HeldPressureRise<T> rise;
  const T* solved;
  T* pressure;

  MILLRACE_HD void operator()(Int3 at) const {
    constexpr int last = Dim - 1;
    const Offset here = geometry.layout(at);
    const Offset step = geometry.layout.stride(last);
    const T* phi = solved + here;
    pressure[here] +=
        rise.of(rise.weights(),
                {phi[at[last] > 0 ? -step : 0], phi[0], phi[at[last] < geometry.axes[last].end_face ? step : 0]}, last,
                LocalSpacing<T>{geometry, at});
  }
};

}  // namespace millrace
