#pragma once

#include "kernels/terms/body_forces.hpp"
#include "kernels/terms/flow_rate.hpp"

namespace millrace {

/// The arrays of a run. Between launches, `velocity`, `held_pressure`, the drive and the clock are the whole state,
/// and the ghosts are filled.
template <class T>
struct Fields {
  Geometry<T> geometry;
  Components<T> velocity;
  Components<T> predicted;  ///< a stage's result before its projection
  Components<T> base;       ///< of the Runge-Kutta scheme
  Clock* clock;
  T viscosity;
  Acceleration<T> acceleration;
  CellFlags* flags;   ///< null unless there are bodies, implicit viscosity or eddies
  T* held_pressure;   ///< null unless there are bodies or implicit viscosity
  T* eddy_viscosity;  ///< of the present velocity; or null
  MeanPressureGradient* gradient;
};

}  // namespace millrace
