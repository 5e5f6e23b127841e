// Picks among the compiled kernels of kernels/tuned/march.cuh.
#pragma once

#include "kernels/tuned/march_tile.cuh"

namespace millrace {

/// The first `uniform_axes` axes are uniform.
template <class T, int Dim>
void (*march_kernel_for(MarchKind kind, int uniform_axes, int stage))(MarchJob<T>);

}  // namespace millrace
