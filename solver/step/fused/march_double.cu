#include "solver/step/fused/march_kernels.cuh"

namespace millrace {

template void (*march_kernel_for<double, 2>(MarchKind, int, int))(MarchJob<double>);
template void (*march_kernel_for<double, 3>(MarchKind, int, int))(MarchJob<double>);

}  // namespace millrace
