// The fused GPU steps. Between their kernels the state is an unprojected velocity and its pressure.
#pragma once

#include "solver/step/flow.hpp"
#include "solver/step/step.hpp"

namespace millrace {

// Each is null if the case has something that it lacks.

/// For small 2D grids: kernels/tuned/strips.cuh.
template <class T>
std::unique_ptr<Step> make_strip_step(Device& device, const Flow<T, 2>& flow);

/// For large grids: kernels/tuned/march.cuh.
template <class T, int Dim>
std::unique_ptr<Step> make_tile_step(Device& device, const Flow<T, Dim>& flow);

}  // namespace millrace
