#pragma once

#include "kernels/clock.hpp"
#include "kernels/geometry.hpp"

namespace millrace {

/// The arrays of a run. Between launches, `velocity` and the clock are the whole state, and its ghosts are filled.
template <class T>
struct Fields {
  Geometry<T> geometry;
  Components<T> velocity;
  Components<T> predicted;  ///< a stage's result before its projection
  Components<T> base;       ///< of the Runge-Kutta scheme
  Clock* clock;
  T viscosity;
};

}  // namespace millrace
