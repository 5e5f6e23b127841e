// Programmatic dependent launch: a kernel may start while the one before it still runs.
//
// Every kernel calls wait_for_previous() before it touches anything that an earlier kernel writes or still reads.
// Such data must never be loaded through the read-only path, because the compiler may move those loads above the wait.
#pragma once

#include "kernels/portable.hpp"

#define MILLRACE_DEVICE __device__ __forceinline__
#define MILLRACE_UNROLL _Pragma("unroll")

namespace millrace {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffffU;

MILLRACE_DEVICE void wait_for_previous() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Lets the next kernel start. Early suits a kernel that leaves the card half empty. A large one calls it at its end:
/// otherwise the next kernel's blocks crowd onto the first free multiprocessors.
MILLRACE_DEVICE void release_next() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

MILLRACE_DEVICE void prefetch_to_l1(const void* address) { asm volatile("prefetch.global.L1 [%0];" ::"l"(address)); }

MILLRACE_DEVICE MaxNorm warp_max_norm(MaxNorm value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_max_sync(whole_warp, value);
#else
  for (int distance = 1; distance < warp_size; distance *= 2) {
    value = larger(value, __shfl_xor_sync(whole_warp, value, distance));
  }
  return value;
#endif
}

/// Raises `target` to the largest value in the block, with one atomic operation. All threads must call it,
/// and it is a barrier. The last warp does the rest, since the first is often the busiest.
MILLRACE_DEVICE void raise_max_norm(MaxNorm* target, MaxNorm value) {
  __shared__ MaxNorm warps[warp_size];
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  value = warp_max_norm(value);
  if (thread % warp_size == 0) warps[thread / warp_size] = value;
  __syncthreads();
  const unsigned count = blockDim.x * blockDim.y * blockDim.z / warp_size;
  if (thread / warp_size != count - 1) return;
  const unsigned lane = thread % warp_size;
  value = warp_max_norm(lane < count ? warps[lane] : 0);
  if (lane == 0) atomicMax(target, value);
}

}  // namespace millrace
