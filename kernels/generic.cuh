// The CUDA kernels that run portable functors.
#pragma once

#include "kernels/generic_ranges.hpp"
#include "kernels/overlap.cuh"

namespace millrace {

template <class Range, class Functor>
struct Job {
  static_assert(alignof(Functor) <= functor_alignment);

  Range range;
  Functor functor;
};

MILLRACE_DEVICE bool is_skipped(const CellRange& range) { return range.skip != nullptr && *range.skip != 0; }

MILLRACE_DEVICE Int3 own_cell(const CellRange& range) {
  const unsigned row = blockIdx.x / range.tiles[0];
  return {range.first[0] + static_cast<int>(blockIdx.x % range.tiles[0] * blockDim.x + threadIdx.x),
          range.first[1] + static_cast<int>(row % range.tiles[1] * blockDim.y + threadIdx.y),
          range.first[2] + static_cast<int>(row / range.tiles[1] * blockDim.z + threadIdx.z)};
}

MILLRACE_DEVICE bool contains(const CellRange& range, Int3 at) {
  return at[0] < range.end[0] && at[1] < range.end[1] && at[2] < range.end[2];
}

/// A functor that would spill its registers can ask for fewer blocks on a multiprocessor.
template <class Functor>
constexpr int resident_blocks = requires { typename Functor::NeedsManyRegisters; } ? 2 : 3;

/// A functor that shares no data with the kernel before it may say so, and then waits only at its end. That kernel
/// must not release it before its own wait, or must itself be of this kind.
template <class Functor, bool FindsMax>
__global__ void __launch_bounds__(generic_block_size, resident_blocks<Functor>)
    for_each_kernel(const __grid_constant__ Job<CellRange, Functor> job) {
  const CellRange& range = job.range;
  const Int3 at = own_cell(range);
  bool waits_last = false;
  if constexpr (requires { job.functor.runs_beside_previous; }) waits_last = job.functor.runs_beside_previous;
  if (!waits_last) wait_for_previous();
  if (range.release_early) release_next();
  if (!is_skipped(range)) {
    if constexpr (FindsMax) {
      const MaxNorm found = contains(range, at) ? job.functor(at) : 0;
      if (range.max_norm != nullptr) raise_max_norm(range.max_norm, found);
    } else if (contains(range, at)) {
      job.functor(at);
    }
  }
  if (waits_last) wait_for_previous();
}

template <class Functor>
__global__ void once_kernel(const __grid_constant__ Functor functor) {
  wait_for_previous();
  release_next();
  functor();
}

/// A warp to each row.
template <class Functor>
__global__ void __launch_bounds__(generic_block_size)
    sum_rows_kernel(const __grid_constant__ Job<RowRange, Functor> job) {
  const int row = static_cast<int>((blockIdx.x * generic_block_size + threadIdx.x) / warp_size);
  const int length = row < job.range.rows ? job.functor.length(row) : 0;
  wait_for_previous();
  release_next();
  decltype(job.functor.term(0, 0)) sum = 0;
#pragma unroll 8
  for (int i = threadIdx.x % warp_size; i < length; i += warp_size) sum += job.functor.term(row, i);
  for (int distance = warp_size / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(whole_warp, sum, distance);
  if (threadIdx.x % warp_size == 0 && row < job.range.rows) job.functor.sums[row] = sum;
}

/// Merges the block's values in a fixed order. Thread 0 gets the result.
template <class Value>
MILLRACE_DEVICE Value merge_block(Value value, unsigned thread) {
  constexpr int words = sizeof(Value) / sizeof(double);
  constexpr int warps = generic_block_size / warp_size;
  __shared__ double staged[warps][words];
  double parts[words];
  const auto merge_parts = [&] {
    Value other;
    memcpy(&other, parts, sizeof other);
    value.merge(other);
  };
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    memcpy(parts, &value, sizeof value);
    for (double& part : parts) part = __shfl_down_sync(whole_warp, part, distance);
    merge_parts();
  }
  if (thread % warp_size == 0) memcpy(staged[thread / warp_size], &value, sizeof value);
  __syncthreads();
  for (int warp = 1; thread == 0 && warp < warps; ++warp) {
    memcpy(parts, staged[warp], sizeof parts);
    merge_parts();
  }
  return value;
}

/// A functor that runs beside the strips must leave them their registers.
template <class Functor>
constexpr int reduction_registers = requires { requires Functor::runs_beside_strips; } ? 88 : 128;

/// Whichever block ends last merges all the blocks' results, in an order that does not depend on which it was. If the
/// rounds are known to go `AlongZ`, the compiler takes the other axes' tables and offsets out of their loop.
template <class Functor, bool AlongZ>
__global__ void __maxnreg__(reduction_registers<Functor>)
    reduce_kernel(const __grid_constant__ Job<ReductionRange, Functor> job) {
  using Value = typename Functor::Value;
  __shared__ bool is_last;
  const ReductionRange& range = job.range;
  const CellRange& cells = range.cells;
  auto* const partials = reinterpret_cast<Value*>(range.partials);
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  wait_for_previous();
  if (cells.release_early) release_next();
  if (is_skipped(cells)) return;

  Value value;
  if (range.arrivals != nullptr) {
    const int axis = AlongZ ? 2 : range.axis;
    const auto on_axis = [&](int x, int y, int z) { return axis == 0 ? x : (axis == 1 ? y : z); };
    const int step = on_axis(blockDim.x, blockDim.y, blockDim.z);
    Int3 at = own_cell(cells);
    at = at + along(axis, (on_axis(at[0], at[1], at[2]) - cells.first[axis]) / step * step * (range.rounds - 1));
    for (int round = 0; round < range.rounds && contains(cells, at); ++round, at = at + along(axis, step))
      value.merge(job.functor(at));
    value = merge_block(value, thread);
    if (thread == 0) {
      partials[blockIdx.x] = value;
      __threadfence();
      is_last = atomicInc(range.arrivals, gridDim.x - 1) == gridDim.x - 1;
      __threadfence();
    }
    __syncthreads();
    if (!is_last) return;
  }

  value = {};
  for (int i = thread; i < range.partial_count; i += generic_block_size) value.merge(partials[i]);
  value = merge_block(value, thread);
  if (thread != 0) return;
  if (range.share != nullptr) {
    *reinterpret_cast<Value*>(range.share) = value;
  } else {
    job.functor.finish(value);
  }
}

}  // namespace millrace
