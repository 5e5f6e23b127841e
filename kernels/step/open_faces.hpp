// The normal velocity on inflow, outflow and pressure faces.
#pragma once

#include "kernels/step/momentum.hpp"
#include "kernels/step/projection.hpp"
#include "kernels/terms/body_forces.hpp"

namespace millrace {

/// du/dt = -c du/dn. The local speed c keeps the rule free of state and within the cell's Courant number.
template <class T>
MILLRACE_HD T outflow_tendency(T on_box, T inside, T inverse_width) {
  return larger(std::fabs(on_box), std::fabs(inside)) * (inside - on_box) * inverse_width;
}

/// Sets the open faces of `target`, and sums the flux that leaves the box through them.
template <class T, int Dim>
struct SetOpenFaces {
  Shell<Dim> shell;
  Geometry<T> geometry;
  Components<T> velocity, target, base, prescribed;
  std::array<T, face_count> pressure;  ///< kinematic, on each pressure face
  T viscosity;
  Acceleration<T> acceleration;
  const T* held_pressure;  ///< of the stage before, in a step with bodies; else null
  const Clock* clock;
  Moment moment;  ///< for a tendency, `target` is R and `prescribed` holds time derivatives
  double* net_outflow;

  using Value = Sum;

  MILLRACE_HD Value operator()(Int3 number) const {
    const FacePoint point = shell.point(number[0]);
    if (!is_open(shell.kind(point.face, number[0])) || shell.on_rim(point)) return {};
    double flux = is_high(point.face) ? 1 : -1;
    for_axes<Dim>([&](int d) {
      if (d == point.axis()) {
        const T value = normal_velocity(d, point, number[0]);
        target[d][geometry.layout(point.on_box())] = value;
        flux *= value;
      } else {
        flux *= geometry.axes[d].cell_length[point.at[d]];
      }
    });
    return {flux};
  }

  MILLRACE_HD void finish(const Value& total) const { *net_outflow = total.value; }

  MILLRACE_HD T normal_velocity(int c, const FacePoint& point, int number) const {
    const Offset here = geometry.layout(point.on_box());
    if (shell.kind(point.face, number) == FaceKind::inflow) return prescribed[c][number];
    if (moment.is_present()) return target[c][here];
    const T rate = face_tendency(c, point);
    if (moment.is_tendency()) return rate;
    const int stage = moment.stage();
    const T dt = T(clock->dt);
    if (held_pressure == nullptr) return wray::advance(stage, velocity[c][here], dt * rate, base[c][here]);
    return corrected(wray::advance_from_last(stage, velocity[c][here], dt * rate, base[c][here]),
                     T(wray::span(stage)) * dt * geometry.axes[c].gain[point.on_box()[c]], held_pressure[here],
                     held_pressure[here + geometry.layout.stride(c)]);
  }

  MILLRACE_HD T face_tendency(int c, const FacePoint& point) const {
    const Int3 inside = point.on_box() + point.inward();
    const LocalVelocity<T> u{velocity, geometry.layout, geometry.layout(inside)};
    const T inverse_width = geometry.axes[c].inverse_width[point.at[c]];
    if (shell.kinds[point.face] != FaceKind::pressure) {
      return outflow_tendency(velocity[c][geometry.layout(point.on_box())], u(c), inverse_width);
    }
    // A pressure face is accelerated as its neighbour is, and pushed inwards by the given pressure.
    const T push = 2 * inverse_width * pressure[point.face];
    return momentum_tendency<Dim>(c, u, LocalSpacing<T>{geometry, inside}, viscosity) + acceleration(c, u.here) +
           (is_high(point.face) ? -push : push);
  }
};

/// Removes the net flux evenly from the faces of one kind, so that the pressure equation has a solution.
template <class T, int Dim>
struct BalanceFlux {
  Shell<Dim> shell;
  Layout layout;
  Components<T> target;
  FaceKind adjusted;
  double adjusted_area;
  const double* net_outflow;

  MILLRACE_HD void operator()(Int3 number) const {
    const FacePoint point = shell.point(number[0]);
    if (shell.kind(point.face, number[0]) != adjusted || shell.on_rim(point)) return;
    const T excess = T(*net_outflow / adjusted_area);
    target[point.axis()][layout(point.on_box())] += is_high(point.face) ? -excess : excess;
  }
};

/// Corrects the open faces on the box's low sides, which are no cell's high face.
template <class T, int Dim>
struct CorrectLowFaces {
  Shell<Dim> shell;
  Geometry<T> geometry;
  Components<T> predicted, velocity;
  const T* pressure;
  const CellFlags* flags;  ///< null without bodies

  MILLRACE_HD void operator()(Int3 number) const {
    const FacePoint point = shell.point(number[0]);
    if (is_high(point.face) || !is_open(shell.kind(point.face, number[0])) || shell.on_rim(point)) return;
    const int c = point.axis();
    const Offset here = geometry.layout(point.at);
    const Offset inside = here + geometry.layout.stride(c);
    const T gain = flags == nullptr || flags[inside].low(c) ? geometry.axes[c].gain[-1] : 0;
    velocity[c][here] = corrected(predicted[c][here], gain, pressure[here], pressure[inside]);
  }
};

}  // namespace millrace
