// The acceleration that a case prescribes.
#pragma once

#include "kernels/expressions.hpp"
#include "kernels/openings.hpp"

namespace millrace {

template <class T>
struct Acceleration {
  std::array<T, 3> uniform;
  Components<T> field;  ///< null if it is uniform and steady

  MILLRACE_HD T operator()(int c, Offset here) const { return field[0] != nullptr ? field[c][here] : uniform[c]; }
};

/// At the time at which a stage starts.
template <class T, int Dim>
struct EvaluateAcceleration {
  Geometry<T> geometry;
  VectorCode code;
  Components<T> field;
  const Clock* clock;
  int stage;

  MILLRACE_HD void operator()(Int3 at) const {
    const double time = stage == 0 ? clock->state.time : clock->stage_time(stage - 1);
    for (int c = 0; c < Dim; ++c)
      field[c][geometry.layout(at)] = T(code[c](geometry.template position<Dim>(c, at), time));
  }
};

/// Adds its share to a stage's result and to what that stage keeps for later ones. Returns the largest dt |f|.
template <class T, int Dim>
struct Accelerate {
  Geometry<T> geometry;
  Acceleration<T> acceleration;
  const Openings* openings;  ///< null without bodies
  Components<T> result, kept;
  T result_weight;
  T kept_weight;
  const Clock* clock;  ///< null if the result is a tendency

  MILLRACE_HD Peak operator()(Int3 at) const {
    const Offset here = geometry.layout(at);
    const T dt = clock != nullptr ? T(clock->dt) : 1;
    Peak peak = 0;
    for_axes<Dim>([&](int c) {
      const bool moves = geometry.is_interior_face(c, at) && (openings == nullptr || openings[here].high(c));
      const T change = moves ? dt * acceleration(c, here) : 0;
      result[c][here] += result_weight * change;
      if (kept_weight != 0) kept[c][here] += kept_weight * change;
      peak = larger(peak, to_peak(change));
    });
    return peak;
  }
};

}  // namespace millrace
