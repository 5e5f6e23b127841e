// Keeps free bodies out of walls and of each other. A contact has no friction and no bounce.
#pragma once

#include "kernels/motion/window.hpp"

namespace millrace {

/// A point on a free body's surface, and the nearest thing to it.
struct Feeler {
  int body;
  Point place;  ///< from the middle, as the body was placed

  // What FeelAround finds.
  int other;  ///< a body, or -1 - a face of the box
  double gap;
  Point normal;  ///< away from that
  double other_speed;
  Point arm;  ///< from the centroid
};

template <class T, int Dim>
struct FeelAround {
  Windows<T, Dim> windows;
  Feeler* feelers;

  MILLRACE_HD void operator()(Int3 number) const {
    Feeler& feeler = feelers[number[0]];
    const CaseGrid<T>& grid = windows.grid;
    const BodyFrame& frame = windows.frames[feeler.body];
    Point from_middle{};
    for_axes<3>([&](int d) { from_middle = from_middle + feeler.place[d] * frame.own_axes[d]; });
    const Point point = frame.middle + from_middle;
    feeler.arm = from_middle + frame.from_centroid;
    feeler.gap = HUGE_VAL;
    feeler.other_speed = 0;
    for (int face = 0; face < 2 * Dim; ++face) {
      const int d = axis_of(face);
      const double gap = is_high(face) ? grid.high(d) - point[d] : point[d] - grid.low(d);
      if (grid.periods[d] > 0 || frame.field.grows[d] == 0 || gap >= feeler.gap) continue;
      feeler.other = -1 - face;
      feeler.gap = gap;
      feeler.normal = (is_high(face) ? -1 : 1) * unit_vector(d);
    }
    for (int i = 0; i < frame.neighbour_count; ++i) {
      const int other = windows.neighbour(feeler.body, i);
      const BodyFrame& theirs = windows.frames[other];
      const Point place = windows.from_middle(other, point);
      const double gap = theirs.distance<Dim>(place);
      if (other == feeler.body || gap >= feeler.gap) continue;
      Point slope{};
      for_axes<Dim>([&](int d) {
        const Point step = theirs.field.spacing * unit_vector(d);
        slope[d] = theirs.distance<Dim>(place + step) - theirs.distance<Dim>(place - step);
      });
      if (dot(slope, slope) == 0) continue;
      feeler.other = other;
      feeler.gap = gap;
      feeler.normal = (1 / std::sqrt(dot(slope, slope))) * slope;
      feeler.other_speed = dot(theirs.velocity_before.at(place), feeler.normal);
    }
  }
};

/// Bounds on what the feelers of one group have found. They spare a body's thread the look at most of them.
struct FeelerGroup {
  static constexpr int size = 32;

  double least_gap;
  double greatest_other_speed;
  double longest_arm;
};

struct BoundFeelers {
  const Feeler* feelers;
  int count;
  FeelerGroup* groups;

  MILLRACE_HD void operator()(Int3 number) const {
    FeelerGroup group{HUGE_VAL, 0, 0};
    for (int i = 0; i < FeelerGroup::size; ++i) {
      const Feeler& feeler = feelers[smaller(number[0] * FeelerGroup::size + i, count - 1)];
      group = {smaller(group.least_gap, feeler.gap), larger(group.greatest_other_speed, feeler.other_speed),
               larger(group.longest_arm, dot(feeler.arm, feeler.arm))};
    }
    group.longest_arm = std::sqrt(group.longest_arm);
    groups[number[0]] = group;
  }
};

/// A surface may close what is left of a gap only over the braking time. One that starts too deep creeps out.
struct Brake {
  const Feeler* feelers;
  const FeelerGroup* groups;
  int first;  ///< of the body's own feelers
  int end;
  double least_gap;
  double time;

  MILLRACE_HD double excess(const Feeler& feeler, const Screw& velocity) const {
    return excess(feeler.gap, feeler.other_speed - dot(velocity.at(feeler.arm), feeler.normal));
  }

  /// `mobility` is what a unit impulse along each degree of freedom does. Returns null if no feeler comes too fast
  /// along one that is free.
  MILLRACE_HD const Feeler* worst(const Screw& velocity, const Screw& mobility) const {
    const Feeler* found = nullptr;
    double most = 0;
    for_too_fast(velocity, [&](const Feeler& feeler, double by) {
      if (by <= most || !can_yield(feeler, mobility)) return;
      found = &feeler;
      most = by;
    });
    return found;
  }

  /// The unit impulse of all that come too fast on that side, so that a ball or a flat face gets no spin from it.
  MILLRACE_HD Screw push(const Feeler& lead, const Screw& velocity) const {
    Screw sum;
    for_too_fast(velocity, [&](const Feeler& feeler, double by) {
      if (feeler.other == lead.other && dot(feeler.normal, lead.normal) > 0.5)
        sum = sum + by * Screw{feeler.normal, cross(feeler.arm, feeler.normal)};
    });
    return (1 / std::sqrt(dot(sum.linear, sum.linear))) * sum;
  }

 private:
  MILLRACE_HD double excess(double gap, double closing_speed) const {
    return smaller(least_gap - gap, 2 * least_gap) / time + closing_speed;
  }

  /// Calls `visit(feeler, excess)`.
  template <class Visit>
  MILLRACE_HD void for_too_fast(const Screw& velocity, const Visit& visit) const {
    constexpr int size = FeelerGroup::size;
    const double speed = std::sqrt(dot(velocity.linear, velocity.linear));
    const double spin = std::sqrt(dot(velocity.angular, velocity.angular));
    for (int number = first / size; number * size < end; ++number) {
      const FeelerGroup group = groups[number];
      if (!(excess(group.least_gap, group.greatest_other_speed + speed + spin * group.longest_arm) > 0)) continue;
      for (int i = larger(first, number * size); i < smaller(end, (number + 1) * size); ++i) {
        if (const double by = excess(feelers[i], velocity); by > 0) visit(feelers[i], by);
      }
    }
  }

  MILLRACE_HD static bool can_yield(const Feeler& feeler, const Screw& mobility) {
    constexpr double least_leverage = 0.1;
    const Screw unit{feeler.normal, (1 / std::sqrt(dot(feeler.arm, feeler.arm))) * cross(feeler.arm, feeler.normal)};
    bool can = false;
    for (int i = 0; i < freedom_count; ++i) can |= mobility[i] > 0 && std::fabs(unit[i]) > least_leverage;
    return can;
  }
};

}  // namespace millrace
