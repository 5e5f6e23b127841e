// The dense pass along x or y, on the tensor cores and in place: a block multiplies a panel of lines by the modes.
//
// It makes the lower and the upper half of each line's result side by side. On an axis that is alike at both ends
// these are the even and the odd modes, and each needs only half a line: see MirroredModes.
#pragma once

#include "kernels/tuned/panel.cuh"
#include "kernels/tuned/tensor_cores.cuh"

namespace millrace {

enum class Fold : std::uint8_t { none, before, after };

template <class T>
struct DensePanelJob {
  static constexpr int tile_rows = 16;  ///< of a half's matrix
  static constexpr int tile_terms = 8;
  static constexpr int pairs_per_warp = 8;

  PanelJob<T> panel;
  /// LeftFragments, two entries at a time: [tile of rows][tile of terms][half][which two][lane].
  const Complex<T>* matrix;
  int length;
  int row_tiles;
  int term_tiles;

  /// In pairs. The padding keeps the loads of a RightFragment free of bank conflicts.
  MILLRACE_HD static int pitch(int pairs) { return pairs + (sizeof(T) == 8 ? 2 : 4); }
  /// With zeros after the line, for the last tile of terms.
  static int shared_bytes(int length, int pairs) {
    return (length + tile_terms) * pitch(pairs) * static_cast<int>(sizeof(Complex<T>));
  }
};

/// One warp's product: a tile of rows of both halves, for eight pairs of lines.
template <class T, int Axis, Fold Folds>
MILLRACE_DEVICE void multiply_tile(const DensePanelJob<T>& job, const Complex<T>* lines, int tile, int first_pair) {
  using Job = DensePanelJob<T>;
  const int n = job.length;
  const int half_length = divide_up(n, 2);
  const int lane = threadIdx.x % warp_size;
  const int pitch = 2 * Job::pitch(job.panel.pairs());
  const T* const column = reinterpret_cast<const T*>(lines + first_pair) + lane / 4;
  const Complex<T>* matrix = job.matrix + tile * job.term_tiles * 4 * warp_size + lane;

  ProductFragment<T> sums[2][2] = {};  // [half][four pairs]
#pragma unroll 2
  for (int terms = 0; terms < job.term_tiles; ++terms, matrix += 4 * warp_size) {
    LeftFragment<T> weights[2];
    MILLRACE_UNROLL
    for (int half = 0; half < 2; ++half) {
      const Complex<T> first = matrix[2 * half * warp_size];
      const Complex<T> second = matrix[(2 * half + 1) * warp_size];
      weights[half] = {first.re, first.im, second.re, second.im};
    }
    MILLRACE_UNROLL
    for (int four = 0; four < 2; ++four) {
      RightFragment<T> values[2];
      MILLRACE_UNROLL
      for (int e = 0; e < 2; ++e) {
        const int i = terms * Job::tile_terms + lane % 4 + 4 * e;
        const T own = column[i * pitch + 8 * four];
        const T other = Folds == Fold::none
                            ? own
                            : column[(Folds == Fold::before ? n - 1 - i : half_length + i) * pitch + 8 * four];
        values[0][e] = Folds == Fold::before ? own + other : own;
        values[1][e] = Folds == Fold::before ? own - other : other;
      }
      multiply_add(sums[0][four], weights[0], values[0]);
      multiply_add(sums[1][four], weights[1], values[1]);
    }
  }

  MILLRACE_UNROLL
  for (int four = 0; four < 2; ++four) {
    const LinePair<T, Axis> pair(job.panel, first_pair + 4 * four + lane % 4);
    MILLRACE_UNROLL
    for (int e = 0; e < 2; ++e) {
      const int i = tile * Job::tile_rows + lane / 4 + 8 * e;
      const Complex<T> lower = sums[0][four][e];
      const Complex<T> upper = sums[1][four][e];
      if (i >= half_length) continue;
      pair.store(i, Folds == Fold::after ? lower + upper : lower);
      if (Folds == Fold::after) {
        pair.store(n - 1 - i, lower - upper);
      } else if (half_length + i < n) {
        pair.store(half_length + i, upper);
      }
    }
  }
}

template <class T, int Axis, Fold Folds>
__global__ void __launch_bounds__(panel_threads, 3) dense_panel_kernel(const __grid_constant__ DensePanelJob<T> job) {
  using Job = DensePanelJob<T>;
  using Pair = LinePair<T, Axis>;
  extern __shared__ __align__(16) std::byte dense_panel_shared[];
  auto* const lines = reinterpret_cast<Complex<T>*>(dense_panel_shared);
  const int pitch = Job::pitch(job.panel.pairs());
  const int line = Pair::pair_of_thread(job.panel);
  const Pair pair(job.panel, line);
  for (int i = threadIdx.x; i < Job::tile_terms * pitch; i += panel_threads) lines[job.length * pitch + i] = {};
  wait_for_previous();
  if (job.panel.release_early) release_next();

  pair.with_source([&](const auto& load) {
    load_in_batches<6>(Pair::first_point(job.panel), job.length, panel_threads >> job.panel.pair_bits, load,
                       [&](int i, Complex<T> value) { lines[i * pitch + line] = value; });
  });
  pair.clear_odd_column();
  __syncthreads();
  // Neighbouring warps take the same rows of the matrix.
  const int groups = job.panel.pairs() / Job::pairs_per_warp;
  for (int item = threadIdx.x / warp_size; item < job.row_tiles * groups; item += panel_threads / warp_size)
    multiply_tile<T, Axis, Folds>(job, lines, item / groups, item % groups * Job::pairs_per_warp);
  release_next();
}

}  // namespace millrace
