#include "solver/linear/poisson/gpu_transform_pass.cuh"

namespace millrace {

template std::unique_ptr<Pass<double>> make_gpu_transform_pass(Device&, const Geometry<double>&, int,
                                                               const std::vector<AxisOperator>&);

}  // namespace millrace
