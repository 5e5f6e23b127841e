// Newton's and Euler's laws for the moving bodies, with a thread for each. All masses are over the fluid's density.
#pragma once

#include "kernels/linear/small_system.hpp"
#include "kernels/motion/contact.hpp"
#include "kernels/motion/impose.hpp"
#include "kernels/step/surface.hpp"

namespace millrace {

/// About the centroid, as the body was placed.
struct Inertia {
  double mass;
  std::array<Point, 3> moments;

  MILLRACE_HD Point times(const Quaternion& turn, const Point& spin) const {
    const Point own = turn.undo(spin);
    return turn({dot(moments[0], own), dot(moments[1], own), dot(moments[2], own)});
  }
};

struct BodyTraits {
  GivenCourse course;
  Point pivot;
  Point to_middle, to_centroid, to_centre;  ///< from the pivot; moments are reported about the centre
  Point half_size;                          ///< of its bounds; infinite along an axis where it goes on
  double radius;                            ///< about the middle, of a ball that holds it
  double cell;                              ///< the grid's spacing where it was placed
  Inertia displaced, own;
  Screw stiffness, damping;
  Point gravity;
  int first_feeler, end_feeler;

  MILLRACE_HD Screw momentum(const Inertia& inertia, const Rigid& rigid) const {
    return {inertia.mass * rigid.velocity.at(rigid.turn(to_centroid)),
            inertia.times(rigid.turn, rigid.velocity.angular)};
  }
};

/// A tendency is taken as a very short stage that is never completed.
template <class T, int Dim>
struct Movers {
  Windows<T, Dim> windows;
  const BodyTraits* traits;
  MotionRecord* records;
  Rigid* after;  ///< at the stage's end
  const Clock* clock;
  Moment moment;

  MILLRACE_HD double interval() const {
    constexpr double instant = 1e-6;
    if (moment.is_stage()) return wray::span(moment.stage()) * clock->dt;
    return moment.is_tendency() ? instant * clock->dt : 0;
  }

  /// What turns a window's sums into impulses.
  MILLRACE_HD double unit() const { return moment.is_tendency() ? interval() : 1; }

  /// The impulse of the fluid, from that which the body gave the grid. Part of that went to the fluid that it
  /// displaces.
  MILLRACE_HD Screw from_fluid(int body, const double* sums) const {
    const BodyTraits& own = traits[body];
    Screw impulse = own.momentum(own.displaced, after[body]) - own.momentum(own.displaced, records[body].rigid);
    for (int i = 0; i < freedom_count; ++i) impulse[i] -= unit() * sums[window_sum::impulse + i];
    return impulse;
  }

  MILLRACE_HD void set_velocities(int body) const {
    BodyFrame& frame = windows.frames[body];
    const Rigid& before = records[body].rigid;
    const Point arm = after[body].turn(traits[body].to_middle);
    // A course may lap a periodic axis at a stroke.
    const Point moved = nearest_image(after[body].travel.linear - before.travel.linear, windows.grid.periods);
    frame.velocity = {after[body].velocity.at(arm), after[body].velocity.angular};
    frame.velocity_before = {before.velocity.at(arm + moved), before.velocity.angular};
    frame.change = (1 / unit()) * (frame.velocity - frame.velocity_before);
  }
};

/// Moves each body to the stage's end; a free one, at the acceleration that it had.
template <class T, int Dim>
struct MoveBodies : Movers<T, Dim> {
  MILLRACE_HD void operator()(Int3 number) const {
    const int body = number[0];
    const BodyTraits& own = this->traits[body];
    MotionRecord& record = this->records[body];
    const double interval = this->interval();
    Rigid rigid = record.rigid;
    const Screw way = interval * (rigid.velocity + interval / 2 * record.acceleration);
    rigid.travel = rigid.travel + way;
    rigid.turn = Quaternion::about(way.angular).after(rigid.turn);
    rigid.velocity = rigid.velocity + interval * record.acceleration;
    own.course.impose(rigid, this->clock->time_after(this->moment) + (this->moment.is_tendency() ? interval : 0));
    this->after[body] = rigid;
    if (this->moment.is_first_stage()) record.recent_dt = recent_step(this->clock->dt, record.recent_dt);

    BodyFrame& frame = this->windows.frames[body];
    frame.middle = own.pivot + rigid.travel.linear + rigid.turn(own.to_middle);
    frame.from_centroid = rigid.turn(own.to_middle - own.to_centroid);
    for_axes<3>([&](int d) {
      const Point axis = frame.own_axes[d] = rigid.turn(unit_vector(d));
      for_axes<3>([&](int e) { frame.lattice_steps[e][d] = static_cast<float>(axis[e] / frame.field.spacing); });
    });
    frame.interval = interval;
    frame.recovery = wray::span(0) * larger(record.recent_dt, this->clock->dt);
    this->set_velocities(body);
    for_axes<Dim>([&](int d) { set_window(own, d, frame); });
  }

  /// Two cells beyond the surface, which may have been thickened by one, and one more above.
  MILLRACE_HD void set_window(const BodyTraits& own, int d, BodyFrame& frame) const {
    constexpr int rim = 2;
    const CaseGrid<T>& grid = this->windows.grid;
    const int n = grid.cells[d];
    double half = own.cell;
    for_axes<Dim>(
        [&](int e) { half += std::isinf(own.half_size[e]) ? 0 : std::fabs(frame.own_axes[e][d]) * own.half_size[e]; });
    half = smaller(half, own.radius);
    int first = 0;
    int count = n;
    frame.reach[d] = HUGE_VAL;
    if (!std::isinf(own.half_size[d]) && std::isfinite(frame.middle[d] + half)) {
      const double middle =
          grid.low(d) + nearest_image((frame.middle[d] - grid.low(d)) * unit_vector(d), grid.periods)[d];
      first = grid.cell_at(d, middle - half) - rim;
      int last = grid.cell_at(d, middle + half) + rim + 1;
      if (grid.periods[d] == 0) {
        first = larger(first, 0);
        last = smaller(last, n - 1);
      }
      count = smaller(last - first + 1, n);
      first = (first % n + n) % n;
      const T* widths = grid.axes[d].cell_length;
      frame.reach[d] = half + 2 * rim * larger(widths[first], widths[(first + count - 1) % n]);
    }
    frame.window.first[d] = first;
    frame.window.extent[d] = count;
    frame.last_cells[d] = count < n ? (first + count - 1) % n : -1;
  }
};

/// Corrects a free body's velocity by what a trial has found. That is one step of Newton's method, in which the points
/// that the body holds count with their mass.
template <class T, int Dim>
struct Respond : Movers<T, Dim> {
  const double* all_sums;
  const Feeler* feelers;
  const FeelerGroup* groups;

  MILLRACE_HD void operator()(Int3 number) const {
    const int body = number[0];
    const BodyTraits& own = this->traits[body];
    if (own.course.free == 0) return;
    const double* sums = all_sums + Offset{body} * window_sum::of_trial;
    MotionRecord& record = this->records[body];
    Rigid& next = this->after[body];
    const double interval = this->interval();

    // A body that is lighter than the fluid would overshoot. So it gets the mass that it lacks, and with it the impulse
    // that gave such a mass of the fluid within it its last acceleration.
    Screw lacking;
    for (int d = 0; d < 3; ++d) {
      const double displaced = own.displaced.moments[d][d];
      lacking.linear[d] = own.displaced.mass > own.own.mass ? 1 - own.own.mass / own.displaced.mass : 0;
      if (own.course.is_free(3 + d) && displaced > own.own.moments[d][d])
        lacking.angular[0] = larger(lacking.angular[0], 1 - own.own.moments[d][d] / displaced);
    }
    lacking.angular[1] = lacking.angular[2] = lacking.angular[0];

    Screw change = this->from_fluid(body, sums) - own.momentum(own.own, next) + own.momentum(own.own, record.rigid);
    change.linear = change.linear + interval * (own.own.mass - own.displaced.mass) * own.gravity;
    std::array<double, std::size_t{freedom_count} * freedom_count> matrix{};
    Screw mobility;
    for (int i = 0; i < freedom_count; ++i) {
      double* row = matrix.data() + Offset{i} * freedom_count;
      if (!own.course.is_free(i)) continue;
      change[i] -= interval / 2 *
                   (own.stiffness[i] * (record.rigid.travel[i] + next.travel[i]) +
                    own.damping[i] * (record.rigid.velocity[i] + next.velocity[i]));
      if (record.interval > 0)
        change[i] += lacking[i] * (sums[window_sum::slip + i] - record.slip[i]) * interval / record.interval;
      record.slip[i] = sums[window_sum::slip + i];
      if (i < 3) row[i] = own.own.mass - (1 - lacking[i]) * own.displaced.mass + sums[window_sum::mass + i];
      for (int d = 0; d < 3 && i >= 3; ++d) {
        const Point axis = unit_vector(i - 3);
        if (own.course.is_free(3 + d))
          row[3 + d] = own.own.times(next.turn, axis)[d] - (1 - lacking[i]) * own.displaced.times(next.turn, axis)[d] +
                       sums[window_sum::inertia + (3 + d == i ? d : 9 - i - d)];
      }
      row[i] += interval / 2 * own.damping[i];
      mobility[i] = 1 / row[i];
    }
    std::array<double, freedom_count> solution;
    for (int i = 0; i < freedom_count; ++i) solution[i] = change[i];
    solve_small(matrix.data(), solution.data(), freedom_count);
    for (int i = 0; i < freedom_count; ++i) next.velocity[i] += solution[i];

    // Going on at the acceleration of a contact would make it bounce.
    const bool is_held = this->moment.is_stage() && keep_apart(body, mobility);
    for (int i = 0; i < freedom_count; ++i)
      record.acceleration[i] =
          own.course.is_free(i) && !is_held ? (next.velocity[i] - record.rigid.velocity[i]) / interval : 0;
    this->set_velocities(body);
  }

  /// Returns whether it had to. Two free bodies share the braking by their masses.
  MILLRACE_HD bool keep_apart(int body, const Screw& mobility) const {
    constexpr int most_contacts = 4;
    constexpr double least_gap = 0.25;  // in cells
    constexpr double braking_steps = 2;
    const BodyTraits& own = this->traits[body];
    MotionRecord& record = this->records[body];
    Screw& velocity = this->after[body].velocity;
    const Brake brake{
        feelers, groups, own.first_feeler, own.end_feeler, least_gap * own.cell, braking_steps * record.recent_dt};
    const auto mass = [](const BodyTraits& one) { return larger(one.own.mass, one.displaced.mass); };
    Screw pushed = velocity;
    for (int i = 0; i < most_contacts; ++i) {
      const Feeler* worst = brake.worst(pushed, mobility);
      if (worst == nullptr) return i > 0;
      Screw response = brake.push(*worst, pushed);
      for (int j = 0; j < freedom_count; ++j) response[j] *= mobility[j];
      const double gain = dot(response.at(worst->arm), worst->normal);
      if (!(gain > 0)) return i > 0;
      response = brake.excess(*worst, pushed) / gain * response;
      const bool is_shared = worst->other >= 0 && this->traits[worst->other].course.free != 0;
      velocity = velocity + (is_shared ? 1 / (1 + mass(own) / mass(this->traits[worst->other])) : 1) * response;
      pushed = pushed + response;
      if (worst->other < 0) record.touched = static_cast<int>(record.touched) | 1 << (-1 - worst->other);
    }
    return true;
  }
};

/// Notes the loads, and completes the stage.
template <class T, int Dim>
struct FinishMotion : Movers<T, Dim> {
  const double* all_sums;

  MILLRACE_HD void operator()(Int3 number) const {
    const int body = number[0];
    const BodyTraits& own = this->traits[body];
    const double* sums = all_sums + Offset{body} * window_sum::of_imposing;
    MotionRecord& record = this->records[body];
    const Rigid& next = this->after[body];
    Screw loads = (1 / (this->moment.is_stage() ? this->clock->dt : this->interval())) * this->from_fluid(body, sums);
    const auto at_centroid = [&](const Rigid& rigid) {
      return Screw{rigid.velocity.at(rigid.turn(own.to_centroid)), rigid.velocity.angular};
    };
    const double power = -dot(loads, at_centroid(record.rigid) + at_centroid(next)) / 2;
    loads.angular = loads.angular + cross(next.turn(own.to_centroid - own.to_centre), loads.linear);
    const bool goes_on = this->moment.stage() > 0;
    record.loads = goes_on ? record.loads + loads : loads;
    record.power = goes_on ? record.power + power : power;
    if (!this->moment.is_stage()) return;
    record.rigid = next;
    record.interval = this->interval();
    record.leak = sums[window_sum::leak];
  }
};

/// Turns what ImposeValue has added into the rate at which each body gives the scalar to the fluid.
struct NoteValueFlux {
  const BodyTraits* traits;
  const SurfaceValue* conditions;
  const double* added;
  const Clock* clock;
  Moment moment;
  double* rates;

  MILLRACE_HD void operator()(Int3 number) const {
    const int body = number[0];
    const Bytecode& value = conditions[body].value;
    const double stored = value({}, clock->time_after(moment)) - value({}, clock->time_before(moment));
    rates[body] =
        (moment.is_first_stage() ? 0 : rates[body]) + (added[body] - traits[body].displaced.mass * stored) / clock->dt;
  }
};

}  // namespace millrace
