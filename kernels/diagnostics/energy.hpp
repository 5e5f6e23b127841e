// One row of the history.
#pragma once

#include "kernels/grid/cell_flags.hpp"
#include "kernels/step/clock.hpp"
#include "kernels/step/projection.hpp"

namespace millrace {

struct HistoryRow {
  std::int64_t step;
  double time;
  double dt;
  double kinetic_energy;
  double dissipation;
  double max_velocity;
  double max_divergence;
  double rate_of_change;

  bool operator==(const HistoryRow&) const = default;
};

/// With bodies a row goes on with these numbers, which a checkpoint holds too.
namespace body_record {
constexpr int iterations = 0;   ///< the most of any stage in the last step
constexpr int unconverged = 1;  ///< solves so far that ran out of iterations
constexpr int loads = 2;        ///< from here on, each body's kinematic force and moment
}  // namespace body_record

struct BodyMeasures {
  const CellFlags* flags;
  const double* wall_gradient_squares;  ///< what the distances to the surface add
  const double* record;
  double* records;  ///< one for each row
  int width;        ///< of a record
};

/// Volume means of |u|^2 / 2 and nu |grad u|^2, each term summed where it lives, so that the dissipation is exactly
/// what the scheme's viscous term removes. Needs filled ghosts. Bodies count as at rest.
template <class T, int Dim, bool HasBodies>
struct MeasureHistory {
  Geometry<T> geometry;
  Components<T> velocity;
  double viscosity;
  double volume;
  Clock* clock;
  HistoryRow* rows;
  BodyMeasures bodies;
  const double* eddy_dissipation;  ///< over the box; or null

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
      return HasBodies ? bodies.flags[geometry.layout(at + shift)] : CellFlags{0xff};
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
    const ClockState& state = clock->state;
    const double gradient_squares = total.gradient_squares + (HasBodies ? *bodies.wall_gradient_squares : 0);
    for (int i = 0; i < bodies.width; ++i) bodies.records[clock->rows * bodies.width + i] = bodies.record[i];
    rows[clock->rows++] = {
        .step = state.step,
        .time = state.time,
        .dt = state.step == 0 ? clock->dt : state.last_dt,
        .kinetic_energy = total.squares / (2 * volume),
        .dissipation = (viscosity * gradient_squares + (eddy_dissipation != nullptr ? *eddy_dissipation : 0)) / volume,
        .max_velocity = std::sqrt(total.speed_squared),
        .max_divergence = total.divergence,
        .rate_of_change = state.rate_of_change};
    clock->row_due = 0;
    clock->idle = clock->launch_over;
  }
};

}  // namespace millrace
