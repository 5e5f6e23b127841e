#include "solver/runtime/gpu_launch.hpp"

namespace millrace {
namespace {

__global__ void probe() {}

}  // namespace

const void* probe_kernel() { return reinterpret_cast<const void*>(probe); }

}  // namespace millrace
