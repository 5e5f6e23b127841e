#pragma once

#include "kernels/forcing.hpp"

namespace millrace {

/// The arrays of a run. Between launches, `velocity`, `held_pressure` and the clock are the whole state, and
/// their ghosts are filled.
template <class T>
struct Fields {
  Geometry<T> geometry;
  Components<T> velocity;
  Components<T> predicted;  ///< a stage's result before its projection
  Components<T> base;       ///< of the Runge-Kutta scheme
  Clock* clock;
  T viscosity;
  Acceleration<T> acceleration;
  Openings* openings;  ///< this and the next are null without bodies
  T* held_pressure;
};

}  // namespace millrace
