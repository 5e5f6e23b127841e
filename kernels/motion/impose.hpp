// What moving bodies do to the velocity, the held pressure and the scalars, over their windows.
#pragma once

#include "kernels/motion/soft_wall.hpp"
#include "kernels/motion/stage_faces.hpp"

namespace millrace {

/// What a pass over a window adds up. Moments are about the centroid.
namespace window_sum {
constexpr int impulse = 0;  // that the body gives the grid: a Screw
constexpr int leak = 6;
constexpr int of_imposing = 7;
// How that impulse grows with the body's velocity.
constexpr int mass = 7;      // along each axis
constexpr int inertia = 10;  // xx, yy, zz, and then yz, zx, xy
constexpr int slip = 16;     // see MotionRecord
constexpr int of_trial = 22;
}  // namespace window_sum

/// What a body does to one face. The face changes by `rest`, and by `share` of the change that the body wants there.
template <class T>
struct alignas(2 * sizeof(T)) Grip {
  T share;
  T rest;

  MILLRACE_HD double change(const BodyFrame& frame, Moment moment, int c, const Point& place) const {
    return share * (moment.is_present() ? frame.velocity : frame.change).at(place)[c] + rest;
  }
};

/// Adds an amount along axis c, at that lever, to the Screw that starts at sums[first].
template <std::size_t Count>
MILLRACE_HD void add_screw(std::array<double, Count>& sums, int first, int c, const Point& lever, double amount) {
  sums[first + c] += amount;
  for_axes<3>([&](int d) { sums[first + 3 + d] += amount * lever[d]; });
}

/// Finds the grips, which do not depend on how a free body will respond, and what it would take to keep to its course.
template <class T, int Dim>
struct FindGrips {
  using NeedsManyRegisters = void;
  using Sums = std::array<double, window_sum::of_trial>;

  Windows<T, Dim> windows;
  const CellFlags* flags;
  StageFaces<T, Dim> faces;
  const T* pressure;
  double viscosity;
  Moment moment;
  Grip<T>* grips;  ///< for each face of each column; they come as zeros
  bool is_trial;   ///< else only the leak is wanted
  double* partials;

  MILLRACE_HD void operator()(Int3 column) const {
    const CaseGrid<T>& grid = windows.grid;
    const int body = windows.body_of(column[0]);
    const BodyFrame& frame = windows.frames[body];
    Sums sums{};
    windows.run_along(column[0], [&](Int3 at, int step) {
      const Point centre = grid.template centre<Dim>(at);
      const Point from_middle = windows.from_middle(body, centre);
      const double side = widest_side<Dim>(grid, at);
      const double distance = frame.distance<Dim>(from_middle);
      if (distance > 2 * side) return;
      const bool is_contested = windows.has_rival(body, centre, distance + 2 * side);
      for_axes<Dim>([&](int c) {
        if (at[c] == grid.axes[c].end_face || at[c] == frame.last_cells[c] ||
            !flags[grid(at)].high(grid.solver_axis[c]))
          return;
        Point face = centre;
        Point place = from_middle;
        face[c] = grid.axes[c].face[at[c]];
        place[c] += face[c] - centre[c];
        if (is_contested && !windows.owns(body, face)) return;
        grips[note_of(windows, column[0], step, c)] = grip(frame, c, at, place, distance < -2 * side, sums);
      });
    });
    if (is_trial) return windows.note(column[0], sums, partials);
    windows.note(column[0], std::array{sums[window_sum::leak]},
                 partials + window_sum::leak * Offset{windows.column_count()});
  }

 private:
  MILLRACE_HD Grip<T> grip(const BodyFrame& frame, int c, Int3 at, const Point& place, bool is_deep, Sums& sums) const {
    const CaseGrid<T>& grid = windows.grid;
    const Offset here = grid(at);
    const double volume = grid.template face_volume<Dim>(c, at);
    const auto [velocity, predicted] = faces.read(grid, c, at);
    const double slip = moment.is_stage() ? velocity - frame.velocity_before.at(place)[c] : 0;

    // The body takes over this share of the point's change, and draws its slip to zero at this rate.
    double share = 1;
    double rate = 1 / frame.recovery;
    if (!is_deep) {
      const SoftWall<Dim> wall(grid, frame, c, at, place);
      if (moment.is_present()) {
        share = wall.distance < 0 ? 1 : 0;
      } else if (wall.aperture() > 0) {
        const double pull = moment.is_stage() ? wall.pull(viscosity, frame.velocity_before.at(place)) : 0;
        const double mobility = wall.aperture() / (1 + wall.aperture() * pull * frame.recovery);
        share = 1 - mobility;
        rate = mobility * pull;
      } else if (wall.distance > -1.5 * wall.width) {
        sums[window_sum::leak] += std::fabs(slip * wall.normal[c]) * volume / (2 * wall.width);
      }
    }
    if (share == 0) return {};

    double start = moment.is_stage() ? velocity : 0;
    if (moment.is_tendency())
      start = (pressure[here + grid.stride[c]] - pressure[here]) * grid.axes[c].inverse_gap[at[c]];
    const Grip<T> found{T(share), T(share * (start - predicted) - frame.interval * rate * slip)};
    if (!is_trial) return found;

    const Point lever = cross(place + frame.from_centroid, unit_vector(c));
    add_screw(sums, window_sum::impulse, c, lever, found.change(frame, moment, c, place) * volume);
    sums[window_sum::mass + c] += share * volume;
    for_axes<3>([&](int d) {
      sums[window_sum::inertia + d] += share * volume * lever[d] * lever[d];
      sums[window_sum::inertia + 3 + d] += share * volume * lever[(d + 1) % 3] * lever[(d + 2) % 3];
    });
    if (share == 1) add_screw(sums, window_sum::slip, c, lever, slip * volume);
    return found;
  }
};

/// Turns `predicted` towards the bodies' velocities, and clears the grips. Its sums are the impulse.
template <class T, int Dim>
struct ImposeMotion {
  Windows<T, Dim> windows;
  StageFaces<T, Dim> faces;
  Moment moment;
  Grip<T>* grips;
  double* partials;

  MILLRACE_HD void operator()(Int3 column) const {
    const CaseGrid<T>& grid = windows.grid;
    const int body = windows.body_of(column[0]);
    const BodyFrame& frame = windows.frames[body];
    std::array<double, freedom_count> impulse{};
    windows.run_along(column[0], [&](Int3 at, int step) {
      std::array<Grip<T>, Dim> own;
      bool is_held = false;
      for_axes<Dim>([&](int c) {
        own[c] = grips[note_of(windows, column[0], step, c)];
        is_held |= own[c].share != 0;
      });
      if (!is_held) return;
      const Point centre = grid.template centre<Dim>(at);
      const Point from_middle = windows.from_middle(body, centre);
      std::array<T, Dim> changes{};
      for_axes<Dim>([&](int c) {
        Point place = from_middle;
        place[c] += grid.axes[c].face[at[c]] - centre[c];
        const double change = own[c].change(frame, moment, c, place);
        add_screw(impulse, window_sum::impulse, c, cross(place + frame.from_centroid, unit_vector(c)),
                  change * grid.template face_volume<Dim>(c, at));
        changes[c] = T(change);
      });
      faces.add(grid, at, changes, [&](int c) { return note_of(windows, column[0], step, c); });
      for_axes<Dim>([&](int c) { grips[note_of(windows, column[0], step, c)] = {}; });
    });
    windows.note(column[0], impulse, partials);
  }
};

/// A scalar's condition on a moving body.
struct SurfaceValue {
  bool is_given;  ///< else the body is insulated
  Bytecode value;
};

/// Gives the cells in a body the values of their neighbours towards the surface. So a cell has a fitting pressure when
/// the body uncovers it, and a scalar has no slope into an insulated one. Cells of one colour read only the other's.
template <class T, int Dim>
struct ExtendInwards {
  Windows<T, Dim> windows;
  const CellFlags* flags;
  const SurfaceValue* conditions;  ///< for each body; null for the pressure
  int colour;
  T* values;

  MILLRACE_HD void operator()(Int3 column) const {
    constexpr double deepest = 4;  // in cells
    const CaseGrid<T>& grid = windows.grid;
    const int body = windows.body_of(column[0]);
    const BodyFrame& frame = windows.frames[body];
    if (conditions != nullptr && conditions[body].is_given) return;
    const auto is_own_colour = [&](Int3 at) { return colour_of(at) == colour; };
    windows.run_along(column[0], is_own_colour, [&](Int3 at, int /*step*/) {
      const Point centre = grid.template centre<Dim>(at);
      const Point place = windows.from_middle(body, centre);
      const double depth = -frame.distance<Dim>(place);
      if (depth <= 0 || depth > deepest * widest_side<Dim>(grid, at) || !windows.owns(body, centre)) return;
      const SoftWall<Dim> wall(grid, frame, -1, at, place);
      if (conditions == nullptr && !wall.is_enclosed()) return;
      double sum = 0;
      double weights = 0;
      for_axes<Dim>([&](int d) {
        for (int side = 0; side < 2; ++side) {
          Int3 next = at + along(d, 2 * side - 1);
          if (grid.periods[d] > 0) next[d] = (next[d] + grid.cells[d]) % grid.cells[d];
          const bool is_open = flags[grid(at)].has(face_of(grid.solver_axis[d], side == 1));
          if (next[d] < 0 || next[d] >= grid.cells[d] || !is_open || colour_of(next) == colour) continue;
          const double weight = wall.weights[d][side] * larger(wall.beside[d][side] - wall.distance, 0.0F);
          sum += weight * values[grid(next)];
          weights += weight;
        }
      });
      if (weights > 0) values[grid(at)] = T(sum / weights);
    });
  }

  MILLRACE_HD static int colour_of(Int3 at) { return (at[0] + at[1] + at[2]) % 2; }
};

/// Draws a scalar to the values of the bodies that give one, by backward Euler. Its one sum is what that adds.
template <class T, int Dim>
struct ImposeValue {
  Windows<T, Dim> windows;
  const CellFlags* flags;
  const SurfaceValue* conditions;
  double level;
  double diffusivity;
  const Clock* clock;
  Moment moment;
  T* values;
  double* partials;

  MILLRACE_HD void operator()(Int3 column) const {
    const CaseGrid<T>& grid = windows.grid;
    const int body = windows.body_of(column[0]);
    const BodyFrame& frame = windows.frames[body];
    const double given = conditions[body].value({}, clock->time_after(moment)) - level;
    std::array<double, 1> added{};
    windows.run_along(column[0], [&](Int3 at, int /*step*/) {
      if (!conditions[body].is_given || !flags[grid(at)].is_active()) return;
      const Point centre = grid.template centre<Dim>(at);
      const Point place = windows.from_middle(body, centre);
      if (frame.distance<Dim>(place) > 2 * widest_side<Dim>(grid, at) || !windows.owns(body, centre)) return;
      const SoftWall<Dim> wall(grid, frame, -1, at, place);
      double kept = wall.distance > 0 ? 1 : 0;
      if (moment.is_stage())
        kept = wall.aperture() > 0 ? 1 / (1 + frame.interval * wall.pull(diffusivity, frame.velocity.at(place))) : 0;
      double change = (1 - kept) * (given - values[grid(at)]);
      values[grid(at)] += T(change);
      for_axes<Dim>([&](int d) { change *= grid.axes[d].cell_length[at[d]]; });
      added[0] += change;
    });
    windows.note(column[0], added, partials);
  }
};

}  // namespace millrace
