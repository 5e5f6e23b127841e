#include "solver/step/fused/march_kernels.cuh"

namespace millrace {

template void (*march_kernel_for<float, 2>(MarchKind, int, int))(MarchJob<float>);
template void (*march_kernel_for<float, 3>(MarchKind, int, int))(MarchJob<float>);

}  // namespace millrace
