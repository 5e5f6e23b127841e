// The direct solver's pass along x or y with the transforms of mixed_radix.cuh, in place.
#pragma once

#include "kernels/tuned/mixed_radix.cuh"
#include "kernels/tuned/panel.cuh"

namespace millrace {

template <class T>
struct MixedRadixJob {
  PanelJob<T> panel;
  MixedRadixTables<T> tables;
  int pitch;  ///< along x one more than the panel's pairs, so that a row's cells fall into different banks
};

template <class T, int Axis, bool Forward>
__global__ void __launch_bounds__(panel_threads, sizeof(T) == 8 ? 3 : 4)
    mixed_radix_kernel(const __grid_constant__ MixedRadixJob<T> job) {
  extern __shared__ __align__(16) std::byte mixed_radix_shared[];
  using Pair = LinePair<T, Axis>;
  const MixedRadixTransform<T> transform(job.tables, reinterpret_cast<Complex<T>*>(mixed_radix_shared), job.pitch);
  const int line = Pair::pair_of_thread(job.panel);
  const int first = Pair::first_point(job.panel);
  const int step = panel_threads >> job.panel.pair_bits;
  const LineShare share{LinePair<T, 1>::pair_of_thread(job.panel), LinePair<T, 1>::first_point(job.panel), step};
  const Pair pair(job.panel, line);
  if (!Forward) __syncthreads();
  wait_for_previous();
  if (job.panel.release_early) release_next();

  if constexpr (Forward) {
    pair.with_source([&](const auto& load) {
      load_in_batches<6>(first, job.tables.length, step, load,
                         [&](int i, Complex<T> value) { transform.input_cell(i, line) = value; });
    });
    pair.clear_odd_column();
    transform.template fft<true>(share);
#pragma unroll 2
    for (int q = first; q < job.tables.pair_count(); q += step)
      transform.read_modes(q, line, [&](int slot, Complex<T> mode) { pair.store(slot, mode); });
  } else {
    load_in_batches<4>(
        first, job.tables.pair_count(), step,
        [&](int q) { return std::array{pair.load(q), pair.load(transform.mirror_slot(q))}; },
        [&](int q, const auto& modes) { transform.write_modes(q, line, modes[0], modes[1]); });
    transform.template fft<false>(share);
#pragma unroll 4
    for (int i = first; i < job.tables.length; i += step) pair.store(i, transform.output_cell(i, line));
  }
  release_next();
}

}  // namespace millrace
