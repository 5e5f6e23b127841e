// The dense pass along x of a small 2D grid, on the double-precision tensor cores:
//   to[j][m] = sum over i of from[j][i] * matrix[i][m]
// It beats the library there by loading the matrix while the kernel before it still runs.
#pragma once

#include "kernels/grid/geometry.hpp"
#include "kernels/tuned/tensor_cores.cuh"

namespace millrace {

template <class T>
struct DenseRowsJob {
  static constexpr int tile = 16;  ///< a block makes this many rows and modes
  static constexpr int warps = 8;  ///< which share the sum, in slices
  static constexpr int slice = 8;
  static constexpr int longest_row = 256;

  Layout layout;
  const T* from;
  T* to;
  const double* matrix;  ///< padded with zeros to whole tiles
  int pitch;
};

template <class T>
__global__ void __launch_bounds__(DenseRowsJob<T>::warps* warp_size)
    dense_rows_kernel(const __grid_constant__ DenseRowsJob<T> job) {
  using Job = DenseRowsJob<T>;
  constexpr int slices = Job::longest_row / Job::slice / Job::warps;
  __shared__ double2 partial[Job::warps][Job::tile][Job::tile / 2];
  const int warp = threadIdx.x / warp_size;
  const int group = threadIdx.x % warp_size / 4;
  const int member = threadIdx.x % 4;
  const int first_mode = blockIdx.x * Job::tile;
  const int first_row = blockIdx.y * Job::tile;
  const Int3 cells = job.layout.cells;
  // A lane takes two neighbouring terms of each slice; the order of a sum's terms is free.
  const auto term = [&](int s) { return (s * Job::warps + warp) * Job::slice + 2 * member; };
  const auto for_slices = [&](const auto& body) {
    MILLRACE_UNROLL
    for (int s = 0; s < slices; ++s) {
      if (term(s) - 2 * member >= cells[0]) break;
      body(s, 0);
      body(s, 1);
    }
  };

  double2 weights[slices][2];
  for_slices([&](int s, int half) {
    const double* entry = job.matrix + term(s) * job.pitch + first_mode + 8 * half + group;
    weights[s][half] = {entry[0], entry[job.pitch]};
  });
  wait_for_previous();
  release_next();

  Complex<T> values[slices][2];
  for_slices([&](int s, int half) {
    const int row = smaller(first_row + 8 * half + group, cells[1] - 1);
    values[s][half] = *reinterpret_cast<const Complex<T>*>(job.from + job.layout({term(s), row, 0}));
  });
  double2 sums[2][2] = {};
  for_slices([&](int s, int half) {
    MILLRACE_UNROLL
    for (int modes = 0; modes < 2; ++modes) {
      multiply_add(sums[half][modes], values[s][half].re, weights[s][modes].x);
      multiply_add(sums[half][modes], values[s][half].im, weights[s][modes].y);
    }
  });
  MILLRACE_UNROLL
  for (int quarter = 0; quarter < 4; ++quarter) {
    partial[warp][quarter / 2 * 8 + group][quarter % 2 * 4 + member] = sums[quarter / 2][quarter % 2];
  }
  __syncthreads();

  const int row = threadIdx.x / Job::tile;
  const int mode = threadIdx.x % Job::tile;
  double total = 0;
  MILLRACE_UNROLL
  for (int w = 0; w < Job::warps; ++w) total += reinterpret_cast<const double*>(partial[w][row])[mode];
  const Int3 at{first_mode + mode, first_row + row, 0};
  if (at[0] < cells[0] && at[1] < cells[1]) job.to[job.layout(at)] = T(total);
}

}  // namespace millrace
