// A scalar c, by finite volumes: dc/dt = -div(u c - kappa grad c) + source.
//
// The kernel over the grid takes only the faces between two of the scalar's cells. All that crosses a face of the box
// or the surface of a body goes through a list of links.
#pragma once

#include "kernels/bytecode.hpp"
#include "kernels/diagnostics/history.hpp"
#include "kernels/grid/cell_flags.hpp"
#include "kernels/grid/geometry.hpp"
#include "kernels/step/clock.hpp"

namespace millrace {

/// At the cells' centres, at the time at which a stage starts.
template <class T, int Dim>
struct EvaluateScalar {
  Geometry<T> geometry;
  const CellFlags* flags;
  Bytecode code;
  bool is_given;  ///< `result` holds the values already, but for the zeros in bodies
  T* result;
  const Clock* clock;
  Moment moment;

  MILLRACE_HD void operator()(Int3 at) const {
    const Offset here = geometry.layout(at);
    const T value =
        is_given ? result[here] : T(code(geometry.template position<Dim>(-1, at), clock->time_before(moment)));
    result[here] = flags[here].is_active() ? value : 0;
  }
};

/// Van Leer's: half the harmonic mean of two differences, or zero at an extreme.
template <class T>
MILLRACE_HD T limited_half_step(T upwind, T downwind) {
  return upwind * downwind > 0 ? upwind * downwind / (upwind + downwind) : 0;
}

/// One stage, or with `Implicit` the right-hand side for its change. Needs periodic ghosts, of the scalar and of its
/// openings.
template <class T, int Dim, bool Bounded, bool Implicit>
struct AdvanceScalar {
  Geometry<T> geometry;
  const CellFlags* flags;
  Components<T> velocity;
  const T* values;
  T* result;
  T* carried;
  const T* source;          ///< or null
  const T* eddy_viscosity;  ///< or null
  T inverse_prandtl;
  std::array<T, 3> explicit_diffusivity, implicit_diffusivity;  ///< along each axis
  const Clock* clock;
  int stage;

  MILLRACE_HD void operator()(Int3 at) const {
    const Offset here = geometry.layout(at);
    const CellFlags open = flags[here];
    T rate = source != nullptr ? source[here] : 0;
    T spanned = 0;
    for_axes<Dim>([&](int d) {
      const Offset before = here - geometry.layout.stride(d);
      const auto gained = [&](T low, T high) {
        return ((open.low(d) ? low : 0) - (open.high(d) ? high : 0)) * geometry.axes[d].inverse_width[at[d]];
      };
      rate += gained(flux(d, at[d] - 1, before), flux(d, at[d], here));
      if (Implicit) spanned -= implicit_diffusivity[d] * gained(slope(d, at[d] - 1, before), slope(d, at[d], here));
    });
    const T dt = T(clock->dt);
    T kept = stage != 0 ? carried[here] : 0;
    result[here] =
        wray::advance_from_last(stage, Implicit ? T(wray::span(stage)) * dt * spanned : values[here], dt * rate, kept);
    if (stage != wray::stages - 1) carried[here] = kept;
  }

  MILLRACE_HD T slope(int d, int i, Offset cell) const {
    return geometry.axes[d].inverse_gap[i] * (values[cell + geometry.layout.stride(d)] - values[cell]);
  }

  /// Through the high face along d of a cell, whose index there is i.
  MILLRACE_HD T flux(int d, int i, Offset cell) const {
    const Offset step = geometry.layout.stride(d);
    const T u = velocity[d][cell];
    const T low = values[cell];
    const T high = values[cell + step];
    T on_face = (low + high) / 2;
    if constexpr (Bounded) {
      const int n = geometry.layout.cells[d];
      // Two cells away there is a halo but no ghost, so the index may wrap here.
      const bool wraps = geometry.axes[d].wraps;
      const T before = flags[cell].low(d) ? values[cell + step * (i < 0 && wraps ? n - 1 : -1)] : low;
      const T after = flags[cell + step].high(d) ? values[cell + step * (i + 1 >= n && wraps ? 2 - n : 2)] : high;
      on_face = u > 0 ? low + limited_half_step(low - before, high - low)
                      : high - limited_half_step(after - high, high - low);
    }
    const T subgrid = eddy_viscosity != nullptr ? (eddy_viscosity[cell] + eddy_viscosity[cell + step]) / 2 : 0;
    return u * on_face - (explicit_diffusivity[d] + inverse_prandtl * larger(subgrid, T(0))) * slope(d, i, cell);
  }
};

/// One face of a cell that lies on a boundary.
struct ScalarLink {
  std::array<double, 3> position;  ///< on the boundary, in the case's own order of axes
  Bytecode code;                   ///< of the value or the flux
  Offset cell;
  Offset face;         ///< from the first velocity component's origin
  double inward_area;  ///< negative on a cell's high side
  double inverse_volume;
  double conductance;  ///< diffusivity * area / distance, if the value is given
  double surface;      ///< the true area that the face stands for
  bool is_value;
  bool is_stiff;  ///< a value on a body, or across an axis whose diffusion is implicit

  /// Into the cell. What leaves carries the cell's own value.
  MILLRACE_HD double advected(double velocity, double own, double given) const {
    const double inflow = inward_area * velocity;
    return inflow * (is_value && inflow > 0 ? given : own);
  }

  MILLRACE_HD double diffused(double own, double given) const {
    return is_value ? conductance * (given - own) : surface * given;
  }
};

/// Adds the links' share to a stage. A surface may pass very near a centre, so its conduction goes by backward Euler.
template <class T>
struct ApplyScalarLinks {
  const ScalarLink* links;
  const int* first_link;  ///< of each cell, and one more
  const T* velocity;
  const T* values;
  T* result;
  T* carried;
  const Clock* clock;
  int stage;
  Spread implicit;  ///< unless none, `result` is the right-hand side for a change

  MILLRACE_HD void operator()(Int3 number) const {
    const ScalarLink& first = links[first_link[number[0]]];
    const double own = values[first.cell];
    double gain = 0;
    double pull = 0;
    double stiffness = 0;
    const double implicit_share = implicit.clock != nullptr ? implicit.share() : 0;
    for (int i = first_link[number[0]]; i < first_link[number[0] + 1]; ++i) {
      const ScalarLink& link = links[i];
      const double given = link.code(link.position, clock->time_before(Moment::of_stage(stage)));
      const bool is_spanned = link.is_stiff || (implicit_share != 0 && !link.is_value);
      gain += link.advected(velocity[link.face], own, given) + (is_spanned ? 0 : link.diffused(own, given));
      if (!is_spanned) continue;
      const double next = link.code(link.position, clock->time_after(Moment::of_stage(stage)));
      pull +=
          implicit_share == 0 ? link.conductance * next : link.diffused(own, given + implicit_share * (next - given));
      stiffness += implicit_share == 0 ? link.conductance : 0;
    }
    const double spread = clock->dt * first.inverse_volume;
    const double span = wray::span(stage) * spread;
    result[first.cell] =
        T((result[first.cell] + wray::weight(stage) * spread * gain + span * pull) / (1 + span * stiffness));
    if (stage != wray::stages - 1) carried[first.cell] += T(wray::carried_weight(stage) * spread * gain);
  }
};

/// The mean flux into the fluid through one boundary, for the history row that is being measured.
template <class T>
struct MeasureScalarFlux {
  const ScalarLink* links;
  const int* members;
  const T* velocity;
  const T* values;
  HistoryColumns row;
  int column;

  struct Value {
    double flux = 0;
    double area = 0;

    MILLRACE_HD void merge(const Value& other) {
      flux += other.flux;
      area += other.area;
    }
  };

  MILLRACE_HD Value operator()(Int3 number) const {
    const ScalarLink& link = links[members[number[0]]];
    const double given = link.code(link.position, row.clock->state.time);
    return {link.advected(velocity[link.face], values[link.cell], given) + link.diffused(values[link.cell], given),
            link.surface};
  }

  MILLRACE_HD void finish(const Value& total) const { row[column] = total.area > 0 ? total.flux / total.area : 0; }
};

template <class T>
struct ScalarChange {
  Layout layout;
  const T* before;
  const T* after;

  MILLRACE_HD MaxNorm operator()(Int3 at) const { return to_max_norm(after[layout(at)] - before[layout(at)]); }
};

}  // namespace millrace
