// The columns that every history has. Their kernel counts the row, so it is a row's last.
#pragma once

#include "kernels/diagnostics/history.hpp"
#include "kernels/grid/cell_flags.hpp"
#include "kernels/step/projection.hpp"

namespace millrace {

struct EnergyColumns {
  int step, time, dt, kinetic_energy, dissipation, max_velocity, max_divergence, rate_of_change;
};

/// Volume means of |u|^2 / 2 and nu |grad u|^2, each term summed where it lives, so that the dissipation is exactly
/// what the scheme's viscous term removes. Needs filled ghosts. Bodies count as at rest.
template <class T, int Dim, bool HasBodies>
struct MeasureHistory {
  static constexpr bool runs_beside_strips = Dim == 2 && !HasBodies;

  Geometry<T> geometry;
  Components<T> velocity;
  double viscosity;
  double volume;
  Clock* clock;
  HistoryColumns row;
  EnergyColumns columns;
  const WeightedColumn* weighted_columns;
  int weighted_count;
  const CellFlags* cell_flags;          ///< this and the next are null without bodies
  const double* wall_gradient_squares;  ///< what the distances to the surfaces add
  const double* eddy_dissipation;       ///< over the box; or null

  struct Value {
    double squares = 0;
    double gradient_squares = 0;
    double speed_squared = 0;
    double divergence = 0;

    MILLRACE_HD void merge(const Value& other) {
      squares += other.squares;
      gradient_squares += other.gradient_squares;
      speed_squared = larger(speed_squared, other.speed_squared);
      divergence = larger(divergence, other.divergence);
    }
  };

  /// A cell counts its high faces and edges, and those on the low sides of the box that it touches.
  MILLRACE_HD Value operator()(Int3 at) const {
    const LocalVelocity<T> u{velocity, geometry.layout, geometry.layout(at)};
    const LocalSpacing<T> spacing{geometry, at};
    const auto touches_box = [&](int d) { return at[d] == 0 && !geometry.axes[d].periodic; };
    const auto length = [&](int d, bool at_face, Int3 shift) {
      return at_face ? geometry.axes[d].face_length[at[d] + shift[d]] : geometry.axes[d].cell_length[at[d]];
    };
    // The volume around a point that lies on faces along the axes a and b.
    const auto weight = [&](int a, int b, Int3 shift) {
      T product = 1;
      for_axes<Dim>([&](int d) { product *= length(d, d == a || d == b, shift); });
      return product;
    };

    T squares = 0;
    T gradient_squares = 0;
    T speed_squared = 0;
    const auto flags = [&](Int3 shift) {
      return HasBodies ? cell_flags[geometry.layout(at + shift)] : CellFlags{0xff};
    };
    const auto add_face = [&](int c, Int3 face) {
      if (flags(face).high(c)) squares += u(c, face) * u(c, face) * weight(c, c, face);
    };
    const auto add_edge = [&](int c, int d, Int3 edge) {
      if (d == c || !(flags(edge).high(c) || flags(edge + along(d)).high(c))) return;
      const T shear = (u(c, edge + along(d)) - u(c, edge)) * spacing.inverse_gap(d, edge[d]);
      gradient_squares += shear * shear * weight(c, d, edge);
    };
    for_axes<Dim>([&](int c) {
      const T mean = T(0.5) * (u(c) + u(c, along(c, -1)));
      const T stretching = (u(c) - u(c, along(c, -1))) * spacing.inverse_width(c);
      if (flags({}).is_fluid()) speed_squared += mean * mean;
      if (flags({}).low(c) || flags({}).high(c)) gradient_squares += stretching * stretching * weight(-1, -1, {});
      add_face(c, {});
      for_axes<Dim>([&](int d) { add_edge(c, d, {}); });
    });
    const T outflow = flags({}).is_active() ? divergence<Dim, T>(u, spacing) : 0;
    for_axes<Dim>([&](int c) {
      if (!touches_box(c)) return;
      const Int3 low = along(c, -1);
      add_face(c, low);
      for_axes<Dim>([&](int d) {
        add_edge(c, d, low);
        add_edge(d, c, low);
        if (touches_box(d)) add_edge(c, d, low + along(d, -1));
      });
    });
    return {squares, gradient_squares, speed_squared, std::fabs(outflow)};
  }

  /// Stores the row, and lets the steps go on.
  MILLRACE_HD void finish(const Value& total) const {
    const ClockState state = clock->state;
    const double gradient_squares = total.gradient_squares + (HasBodies ? *wall_gradient_squares : 0);
    double* const entries = &row[0];
    for (int i = 0; i < weighted_count; ++i) entries[weighted_columns[i].column] = weighted_columns[i]();
    entries[columns.step] = static_cast<double>(state.step);
    entries[columns.time] = state.time;
    entries[columns.dt] = state.step == 0 ? clock->dt : state.last_dt;
    entries[columns.kinetic_energy] = total.squares / (2 * volume);
    entries[columns.dissipation] =
        (viscosity * gradient_squares + (eddy_dissipation != nullptr ? *eddy_dissipation : 0)) / volume;
    entries[columns.max_velocity] = std::sqrt(total.speed_squared);
    entries[columns.max_divergence] = total.divergence;
    entries[columns.rate_of_change] = state.rate_of_change;
    ++clock->rows;
    clock->row_due = 0;
    clock->idle = clock->launch_over;
  }
};

}  // namespace millrace
