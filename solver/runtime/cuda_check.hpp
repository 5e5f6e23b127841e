#pragma once

#include <cuda_runtime.h>

#include <string>

#include "solver/error.hpp"

namespace millrace {

inline void check(cudaError_t status, const std::string& doing) {
  if (status != cudaSuccess) throw MachineError("the GPU failed while " + doing + ": " + cudaGetErrorString(status));
}

}  // namespace millrace
