// The kernels that transport a scalar.
//
// The kernel over the grid takes only the faces between two of the scalar's cells. All that crosses a face of the box
// or the surface of a body goes through a list of links.
#pragma once

#include "kernels/bytecode.hpp"
#include "kernels/diagnostics/history.hpp"
#include "kernels/grid/far_value.hpp"
#include "kernels/step/tabulated.hpp"
#include "kernels/terms/scalar_stencil.hpp"

namespace millrace {

/// The initial values, at the cells' centres.
template <class T, int Dim>
struct EvaluateScalar {
  Geometry<T> geometry;
  const CellFlags* flags;
  Bytecode code;
  double level;
  bool is_given;  ///< `result` holds the values already, but for the zeros in bodies
  T* result;

  MILLRACE_HD void operator()(Int3 at) const {
    const Offset here = geometry.layout(at);
    const T value = is_given ? result[here] : T(code(geometry.template position<Dim>(-1, at), 0) - level);
    result[here] = flags[here].is_active() ? value : 0;
  }
};

/// One stage, or with `Implicit` the right-hand side for its change. Needs periodic ghosts, of the scalar and of its
/// flags. On a CPU every load and store is unconditional, so that its rows vectorise.
template <class T, int Dim, bool Bounded, bool Implicit>
struct AdvanceScalar {
  Geometry<T> geometry;
  const CellFlags* flags;
  Components<T> velocity;
  const T* values;
  T* result;
  T* carried;
  ProductField<T> source;
  const T* eddy_viscosity;  ///< without one, any finite array and an `inverse_prandtl` of zero
  ScalarStencil<T> stencil;
  const Clock* clock;
  int stage;

  MILLRACE_HD void operator()(Int3 at) const { with_flags(at, own_flags(*this, at)); }

  MILLRACE_HD void with_flags(Int3 at, WideFlags open) const {
    const Offset here = geometry.layout(at);
    store(here, update(at, open, LocalVelocity<T>{velocity, geometry.layout, here}));
  }

  template <class Velocity>
  MILLRACE_HD ScalarUpdate<T> update(Int3 at, WideFlags open, const Velocity& u) const {
    const Offset here = geometry.layout(at);
    const auto around = [&](const T* field) {
      return [this, cell = field + here](Int3 shift) { return cell[geometry.layout(shift)]; };
    };
    return stencil.template advance<Dim>(
        Implicit, open, u, around(values),
        EddiesOnFaces<T, Dim>(!is_device_code() || stencil.inverse_prandtl != 0, around(eddy_viscosity)),
        [&](int d, int side, T speed, T low, T high) {
          return Bounded ? limited(d, at, side, speed, low, high) : CentralScheme{}(d, side, speed, low, high);
        },
        LocalSpacing<T>{geometry, at}, open.if_set(CellFlags::active_bit, source.template value<Dim>(at)), T(clock->dt),
        is_device_code() && stage == 0 ? 0 : carried[here]);
  }

  MILLRACE_HD void store(Offset here, ScalarUpdate<T> update) const {
    result[here] = update.value;
    if (!is_device_code() || stage != wray::stages - 1) carried[here] = update.carried;
  }

  /// In place of CentralScheme.
  MILLRACE_HD T limited(int d, Int3 at, int side, T speed, T low, T high) const {
    const Offset step = geometry.layout.stride(d);
    const Offset cell = geometry.layout(at) + side * step;
    const T before = side < 0 ? far_value(values, geometry.layout, d, at, -2) : values[cell - step];
    const T after = side < 0 ? values[cell + 2 * step] : far_value(values, geometry.layout, d, at, 2);
    const T from_low = flags[cell].if_set(face_of(d, false), low - before);
    const T from_high = flags[cell + step].if_set(face_of(d, true), after - high);
    return limited_value(speed, from_low, low, high, from_high);
  }
};

/// One face of a cell that lies on a boundary.
struct ScalarLink {
  enum class Role : std::uint8_t {
    plain,
    coupled,  ///< its value is that of a conducting solid's node
    in_solid  ///< it is that node's own, and has no cell
  };

  std::array<double, 3> position;  ///< on the boundary, in the case's own order of axes
  Bytecode code;                   ///< of the value or the flux
  Offset cell;
  Offset face;         ///< from the first velocity component's origin
  double inward_area;  ///< negative on a cell's high side
  double inverse_volume;
  double inner;        ///< the resistance from the cell to the surface
  double outer;        ///< and from there to the value
  double conductance;  ///< of those two
  double surface;      ///< the true area that the face stands for
  double given;        ///< the code's result as the stage starts
  double next;         ///< and as it ends
  int node;
  Role role;
  bool is_value;      ///< else a flux
  bool brings_value;  ///< with fluid that enters
  bool is_stiff;      ///< a value on a body, or across an axis whose diffusion is implicit

  /// A value is taken above the scalar's level.
  MILLRACE_HD double evaluate(double time, double level) const {
    return role == Role::coupled ? given : code(position, time) - (is_value ? level : 0);
  }

  /// Into the cell. What leaves carries the cell's own value.
  MILLRACE_HD double advected(double velocity, double own, double amount) const {
    const double inflow = inward_area * velocity;
    return inflow * (brings_value && inflow > 0 ? amount : own);
  }

  MILLRACE_HD double diffused(double own, double amount) const {
    return is_value ? conductance * (amount - own) : surface * amount;
  }

  MILLRACE_HD double on_surface(double own, double amount) const {
    return is_value ? amount - outer * diffused(own, amount) : own + inner * diffused(own, amount);
  }
};

struct EvaluateScalarLinks {
  ScalarLink* links;
  double level;
  const Clock* clock;
  Moment moment;

  MILLRACE_HD void operator()(Int3 number) const {
    ScalarLink& link = links[number[0]];
    link.given = link.evaluate(clock->time_before(moment), level);
    link.next = link.evaluate(clock->time_after(moment), level);
  }
};

/// What a cell's links add to a stage. A surface may pass very near a centre, so its conduction goes by backward Euler.
class LinkSum {
 public:
  /// Unless `implicit` is none, the cell's value is the right-hand side for a change.
  MILLRACE_HD LinkSum(double own, const Spread& implicit)
      : own_(own), implicit_share_(implicit.clock != nullptr ? implicit.share() : 0) {}

  MILLRACE_HD void add(const ScalarLink& link, double velocity) {
    const bool is_explicit = implicit_share_ == 0;
    const bool is_spanned = link.is_stiff || (!is_explicit && !link.is_value);
    inverse_volume_ = link.inverse_volume;
    gain_ += link.advected(velocity, own_, link.given) + (is_spanned ? 0 : link.diffused(own_, link.given));
    if (!is_spanned) return;
    pull_ += is_explicit ? link.conductance * link.next
                         : link.diffused(own_, link.given + implicit_share_ * (link.next - link.given));
    stiffness_ += is_explicit ? link.conductance : 0;
  }

  template <class T>
  MILLRACE_HD ScalarUpdate<T> apply(ScalarUpdate<T> update, int stage, double dt) const {
    const double spread = dt * inverse_volume_;
    const double span = wray::span(stage) * spread;
    const double value = update.value + wray::weight(stage) * spread * gain_ + span * pull_;
    return {T(stiffness_ == 0 ? value : value / (1 + span * stiffness_)),
            update.carried + T(wray::carried_weight(stage) * spread * gain_)};
  }

 private:
  double own_;
  double implicit_share_;
  double inverse_volume_ = 0;
  double gain_ = 0;
  double pull_ = 0;
  double stiffness_ = 0;
};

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
  Spread implicit;

  MILLRACE_HD void operator()(Int3 number) const {
    const Offset cell = links[first_link[number[0]]].cell;
    LinkSum sum(values[cell], implicit);
    for (int i = first_link[number[0]]; i < first_link[number[0] + 1]; ++i) sum.add(links[i], velocity[links[i].face]);
    const ScalarUpdate<T> update = sum.apply(ScalarUpdate<T>{result[cell], carried[cell]}, stage, clock->dt);
    result[cell] = update.value;
    carried[cell] = update.carried;
  }
};

/// What enters through one boundary, for the history row that is being measured.
template <class T>
struct MeasureScalarFlux {
  const ScalarLink* links;
  const int* members;
  const T* velocity;
  const T* values;
  const double* solid_values;
  double level;
  double unit;
  HistoryColumns row;
  int column;        ///< of the mean flux
  int power_column;  ///< or -1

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
    const double given =
        link.role == ScalarLink::Role::coupled ? level + link.given : link.code(link.position, row.clock->state.time);
    const double own = level + (link.role == ScalarLink::Role::in_solid ? solid_values[link.node] : values[link.cell]);
    return {link.advected(velocity[link.face], own, given) + link.diffused(own, given), link.surface};
  }

  MILLRACE_HD void finish(const Value& total) const {
    row[column] = total.area > 0 ? unit * total.flux / total.area : 0;
    if (power_column >= 0) row[power_column] = unit * total.flux;
  }
};

template <class T>
struct ScalarChange {
  Layout layout;
  const T* before;
  const T* after;

  MILLRACE_HD MaxNorm operator()(Int3 at) const { return to_max_norm(after[layout(at)] - before[layout(at)]); }
};

}  // namespace millrace
