// Porous resistance and fans, over lists of cells. docs/ducts.md gives the scheme.
#pragma once

#include <compare>

#include "kernels/bytecode.hpp"
#include "kernels/diagnostics/history.hpp"
#include "kernels/grid/faces.hpp"
#include "kernels/linear/small_system.hpp"
#include "kernels/step/unprojected.hpp"

namespace millrace {

/// One of a cell's high faces.
template <class T>
struct ZoneFace {
  T share = 0;  ///< of its mode's force; 0 if the zone does not have it
  T linear = 0, quadratic = 0;
  T aperture = 1;
  int mode = 0;
  int pressure_sides = 0;  ///< bit 0 or 1: a pressure face lies next to it, on its low or its high side

  MILLRACE_HD bool resists() const { return linear + quadratic != 0; }
  auto operator<=>(const ZoneFace&) const = default;
};

template <class T>
using ZoneFaces = std::array<ZoneFace<T>, 3>;

/// Most cells of a zone have the same faces, so they share an entry of a table.
struct alignas(16) ZoneCell {
  Int3 at;
  int faces;
};

/// A uniform force over a zone: its fan's, or the mean of its resistance along one axis.
struct ZoneMode {
  double squares;  ///< the integrals of the share's square, and of the share
  double volume;
  // Of a fan.
  double length;
  Bytecode pressure;
  const Instruction* curve;
  int knots;
  double steepest;  ///< of the curve's falls
  // What MeasureModes finds, or of a fan MeasureFan.
  double residual;
  double stiffness;  ///< how the residual falls with the flow
  double flow;       ///< the integral of share times velocity
  double power, unmet_power;
};

/// What the modes keep from step to step.
struct ModeMemory {
  static constexpr const char* state_name = "zones";
  static constexpr int size = 4;

  double flow;
  double force;        ///< a fan's; of a resistance, the last change
  double power;        ///< that a stiff resistance should take
  double unmet_power;  ///< of that
};

/// A face's resistance is a damper that the explicit stages can take, and a stored force for the rest.
template <class T>
struct Damper {
  static constexpr double most_per_step = 0.5;

  T flux;
  T velocity;
  T whole;
  T now;
};

template <class T, int Dim, class Velocities>
struct ZoneFlow {
  Geometry<T> geometry;
  Velocities velocities;
  const ZoneCell* cells;
  const ZoneFaces<T>* faces;
  Components<T> stored;
  const Clock* clock;

  /// Of all the cell's faces at once, since they share their loads. Unless `whole` is wanted, it is only known to be
  /// above `now` where the linear part alone is.
  MILLRACE_HD std::array<Damper<T>, Dim> dampers(const ZoneCell& cell, T dt, bool wants_whole) const {
    const ZoneFaces<T>& own = faces[cell.faces];
    const auto u = velocities.around(geometry, cell.at);
    const T most = T(Damper<T>::most_per_step) / dt;
    std::array<Damper<T>, Dim> result;
    std::array<T, Dim> across{};
    bool is_quadratic = false;
    for_axes<Dim>([&](int c) {
      result[c].flux = u(c);
      is_quadratic |= own[c].quadratic != 0 && (wants_whole || own[c].linear <= most);
    });
    if (is_quadratic) {
      for_axes<Dim>([&](int c) {
        for_axes<Dim>([&](int d) {
          const T around = d == c ? 0 : u(d) + u(d, along(c)) + u(d, along(d, -1)) + u(d, along(c) + along(d, -1));
          across[c] += around * around / 16;
        });
      });
    }
    for_axes<Dim>([&](int c) {
      Damper<T>& damper = result[c];
      damper.velocity = own[c].aperture == 1 ? damper.flux : damper.flux / own[c].aperture;
      damper.whole = own[c].linear;
      if (is_quadratic && own[c].quadratic != 0)
        damper.whole += own[c].quadratic * std::sqrt(damper.velocity * damper.velocity + across[c]);
      damper.now = smaller(damper.whole, most);
    });
    return result;
  }
};

/// Over one zone's fan, which has one mode for all axes.
template <class T, int Dim, class Velocities>
struct MeasureFan {
  static constexpr bool gpu_only = Velocities::gpu_only;
  using Value = Sum;

  ZoneFlow<T, Dim, Velocities> zone;
  ZoneMode* mode;

  MILLRACE_HD Value operator()(Int3 number) const {
    const ZoneCell cell = zone.cells[number[0]];
    const auto u = zone.velocities.around(zone.geometry, cell.at);
    double flow = 0;
    for_axes<Dim>([&](int c) {
      const T share = zone.faces[cell.faces][c].share;
      if (share != 0) flow += share * zone.geometry.template face_volume<Dim>(c, cell.at) * u(c);
    });
    return {flow};
  }

  MILLRACE_HD void finish(const Value& total) const { mode->flow = total.value; }
};

/// Over one zone's resistance, which has a mode for each axis.
template <class T, int Dim, class Velocities>
struct MeasureModes {
  static constexpr bool gpu_only = Velocities::gpu_only;

  ZoneFlow<T, Dim, Velocities> zone;
  /// As a step begins, the stored force moves towards what the resistance asks, as far as a spring that the damper
  /// keeps calm would.
  bool relaxes;
  std::array<ZoneMode*, 3> modes;  ///< of each component, or null

  struct Sums {
    double flow = 0;
    double residual = 0;
    double stiffness = 0;
    double power = 0;
    double unmet_power = 0;
  };

  struct Value {
    std::array<Sums, Dim> of;

    MILLRACE_HD void merge(const Value& other) {
      for_axes<Dim>([&](int c) {
        of[c].flow += other.of[c].flow;
        of[c].residual += other.of[c].residual;
        of[c].stiffness += other.of[c].stiffness;
        of[c].power += other.of[c].power;
        of[c].unmet_power += other.of[c].unmet_power;
      });
    }
  };

  MILLRACE_HD Value operator()(Int3 number) const {
    constexpr double spring = 0.25;
    const ZoneCell cell = zone.cells[number[0]];
    const Offset here = zone.geometry.layout(cell.at);
    const Clock& clock = *zone.clock;
    const T dt = T(clock.dt);
    const T last_most = T(Damper<T>::most_per_step / (clock.state.step == 0 ? clock.dt : clock.state.last_dt));
    std::array<T, Dim> stored{};
    if (relaxes) for_axes<Dim>([&](int c) { stored[c] = zone.stored[c][here]; });
    const std::array<Damper<T>, Dim> dampers = zone.dampers(cell, dt, relaxes);
    Value value;
    for_axes<Dim>([&](int c) {
      const ZoneFace<T>& face = zone.faces[cell.faces][c];
      if (face.share == 0) return;
      const auto [flux, velocity, whole, now] = dampers[c];
      const double volume = zone.geometry.template face_volume<Dim>(c, cell.at);
      value.of[c].flow = face.share * volume * flux;
      if (!relaxes) return;
      const T excess = whole - now;
      const T kept = stored[c] + (now - smaller(whole, last_most)) * velocity;
      const T share = T(spring) / (T(spring) + excess * dt);
      const T residual = -excess * velocity - kept;
      zone.stored[c][here] = excess != 0 ? kept + share * residual : 0;
      if (excess == 0) return;
      const double weight = volume * face.share * face.aperture * (1 - share);
      value.of[c] = {value.of[c].flow, weight * residual, weight * (excess + whole - face.linear),
                     volume * face.aperture * whole * velocity * velocity, volume * flux * (1 - share) * residual};
    });
    return value;
  }

  MILLRACE_HD void finish(const Value& total) const {
    for_axes<Dim>([&](int c) {
      if (modes[c] == nullptr) return;
      ZoneMode& mode = *modes[c];
      mode.flow = total.of[c].flow;
      mode.power = total.of[c].power;
      mode.unmet_power = total.of[c].unmet_power;
      mode.residual = total.of[c].residual / mode.squares;
      mode.stiffness = relaxes ? total.of[c].stiffness / (mode.squares * mode.volume) : 0;
    });
  }
};

struct ZoneModes {
  ZoneMode* list;
  ModeMemory* memory;
  int count;
  double* responses;  ///< entry [i][j]: the rate at which a unit of force j raises flow i, once projected
  double* matrix;
  double* changes;

  /// The curve goes on straight beyond its ends.
  MILLRACE_HD static double rise(const ZoneMode& fan, double time) {
    if (fan.knots == 0) return fan.pressure({}, time);
    const double flow = fan.flow / fan.length;
    const Instruction* end = fan.curve + (flow < fan.curve[0].value ? 0 : fan.knots - 4);
    const double beyond = smaller(flow - fan.curve[0].value, 0.0) + larger(flow - fan.curve[fan.knots - 2].value, 0.0);
    return look_up(fan.curve, fan.knots, flow) +
           beyond * smaller(0.0, (end[3].value - end[1].value) / (end[2].value - end[0].value));
  }
};

/// Column -1 is that of no force.
struct NoteModeResponse {
  ZoneModes modes;
  int column;

  MILLRACE_HD void operator()() const {
    constexpr double least = 1e-4;  // of a mode's response with no walls; far above the projection's error
    for (int i = 0; i < modes.count; ++i) {
      if (column < 0) modes.changes[i] = modes.list[i].flow;
      if (column >= 0)
        modes.responses[i * modes.count + column] =
            modes.list[i].flow - modes.changes[i] + (i == column ? least * modes.list[i].squares : 0);
    }
  }
};

/// Newton's step towards the forces that the next flow asks for, at half its length where that is stiff. It is a list
/// of one, so that an idle step skips it.
struct ChooseZoneForces {
  ZoneModes modes;
  const Clock* clock;
  bool is_start;

  MILLRACE_HD void operator()(Int3 /*number*/) const {
    if (is_start && clock->state.step > 0) return;
    const int n = modes.count;
    const double dt = is_start ? 0 : clock->dt;
    for (int i = 0; i < n; ++i) {
      const ZoneMode& mode = modes.list[i];
      const bool is_fan = mode.length > 0;
      const double stiffness = is_fan ? mode.steepest / (mode.length * mode.length) : mode.stiffness;
      const double residual =
          is_fan ? ZoneModes::rise(mode, clock->state.time + dt / 2) / mode.length - modes.memory[i].force
                 : mode.residual;
      const double trend =
          clock->state.step > 0 ? (mode.flow - modes.memory[i].flow) * smaller(dt / clock->state.last_dt, 2.0) : 0;
      modes.changes[i] = residual - stiffness * trend;
      for (int j = 0; j < n; ++j)
        modes.matrix[i * n + j] = (i == j ? 1 : 0) + 2 * dt * stiffness * modes.responses[i * n + j];
    }
    solve_small(modes.matrix, modes.changes, n);
    for (int i = 0; i < n; ++i)
      modes.memory[i] = {modes.list[i].flow, modes.changes[i] + (modes.list[i].length > 0 ? modes.memory[i].force : 0),
                         modes.list[i].power, modes.list[i].unmet_power};
  }
};

/// Adds the force to a stage or a tendency, as Accelerate does. No face may come twice among its cells.
template <class T, int Dim, class Velocities>
struct ApplyZoneForce {
  static constexpr bool gpu_only = Velocities::gpu_only;

  ZoneFlow<T, Dim, Velocities> zone;
  const ModeMemory* memory;
  Moment moment;
  Components<T> kept;
  T kept_weight;
  Shell<Dim> shell;
  T* face_force;

  MILLRACE_HD void operator()(Int3 number) const {
    const ZoneCell cell = zone.cells[number[0]];
    const ZoneFaces<T>& faces = zone.faces[cell.faces];
    const Offset here = zone.geometry.layout(cell.at);
    const Clock& clock = *zone.clock;
    const Components<T>& result = zone.velocities.result();
    std::array<T, Dim> forces, results, kept_values;
    bool resists = false;
    for_axes<Dim>([&](int c) {
      const bool is_forced = faces[c].share != 0;
      forces[c] = faces[c].share * T(memory[faces[c].mode].force);
      results[c] = is_forced ? result[c][here] : 0;
      kept_values[c] = is_forced && kept_weight != 0 ? kept[c][here] : 0;
      resists |= faces[c].resists();
    });
    if (resists) resist(cell, forces);
    for_axes<Dim>([&](int c) {
      if (faces[c].share == 0) return;
      const T change = T(clock.interval(moment)) * forces[c];
      result[c][here] = results[c] + T(moment.is_stage() ? wray::weight(moment.stage()) : 1) * change;
      if (kept_weight != 0) kept[c][here] = kept_values[c] + kept_weight * change;
      for (int side = 0; side < 2; ++side) {
        if ((faces[c].pressure_sides >> side & 1) != 0)
          face_force[shell.number(face_of(c, side == 1), cell.at)] += forces[c];
      }
    });
  }

 private:
  /// Where the resistance is stiff, the first stage adds its mode's change to the stored force.
  MILLRACE_HD void resist(const ZoneCell& cell, std::array<T, Dim>& forces) const {
    const Offset here = zone.geometry.layout(cell.at);
    std::array<T, Dim> stored;
    for_axes<Dim>([&](int c) { stored[c] = zone.stored[c][here]; });
    const std::array<Damper<T>, Dim> dampers =
        zone.dampers(cell, T(moment.is_stage() ? zone.clock->dt : larger(zone.clock->state.last_dt, 1e-30)), false);
    for_axes<Dim>([&](int c) {
      if (moment.is_first_stage() && dampers[c].whole != dampers[c].now) zone.stored[c][here] = stored[c] += forces[c];
      forces[c] = stored[c] - dampers[c].now * dampers[c].velocity;
    });
  }
};

/// Over the cells on either side of the zones' faces.
template <class T, int Dim>
struct RedoZoneDivergence {
  static constexpr bool gpu_only = true;

  DivergenceAnew<T, Dim> anew;
  const Int3* cells;

  MILLRACE_HD void operator()(Int3 number) const { anew(cells[number[0]]); }
};

/// `predicted` = a mode's unit force. It must have been cleared.
template <class T, int Dim>
struct SetUnitForce {
  Layout layout;
  const ZoneCell* cells;
  const ZoneFaces<T>* faces;
  int mode;
  Components<T> predicted;

  MILLRACE_HD void operator()(Int3 number) const {
    const ZoneCell cell = cells[number[0]];
    for_axes<Dim>([&](int c) {
      const ZoneFace<T>& face = faces[cell.faces][c];
      if (face.share != 0 && face.mode == mode) predicted[c][layout(cell.at)] = face.share * face.aperture;
    });
  }
};

/// Over the cells and the low faces of the box.
template <class T, int Dim>
struct ClearVector {
  Layout layout;
  Components<T> vector;

  MILLRACE_HD void operator()(Int3 shifted) const {
    for_axes<Dim>([&](int c) { vector[c][layout(shifted + Int3{-1, -1, Dim == 3 ? -1 : 0})] = 0; });
  }
};

struct NoteFan {
  const ZoneMode* fan;
  const ModeMemory* memory;
  double density;
  HistoryColumns row;
  int first_column;

  MILLRACE_HD void operator()() const {
    row[first_column] = fan->flow / fan->length;
    row[first_column + 1] = density * memory->force * fan->length;
  }
};

}  // namespace millrace
