#pragma once

#include "kernels/portable.hpp"

namespace millrace {

/// Decides one loop or branch of a recorded program. It lives in device memory, and a kernel sets it.
struct Condition {
  unsigned long long handle;  ///< of the graph's conditional node
  int in_graph;               ///< whether there is such a node; if not, the host reads `value`
  int value;

  MILLRACE_HD void set(bool holds) {
    value = static_cast<int>(holds);
#ifdef __CUDA_ARCH__
    if (in_graph != 0) cudaGraphSetConditional(handle, static_cast<unsigned>(holds));
#endif
  }
};

}  // namespace millrace
