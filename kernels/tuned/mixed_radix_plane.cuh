// The transforms of mixed_radix.cuh along x and y in one pass, where a plane fits in shared memory twice.
//
// A block takes a plane with an even number of rows and columns. It holds them as pairs of rows for x, and as pairs of
// columns for y.
#pragma once

#include "kernels/tuned/mixed_radix.cuh"
#include "kernels/tuned/panel.cuh"

namespace millrace {

constexpr int plane_threads = 768;

template <class T>
struct MixedRadixPlaneJob {
  PanelJob<T> panel;
  std::array<MixedRadixTables<T>, 2> tables;

  MILLRACE_HD int lines(int axis) const { return tables[1 - axis].length / 2; }
  MILLRACE_HD int pitch(int axis) const { return lines(axis) | 1; }
  MILLRACE_HD int shared_bytes(int axis) const { return divide_up(tables[axis].shared_bytes(pitch(axis)), 16) * 16; }
};

template <class T, bool Forward>
__global__ void __launch_bounds__(plane_threads)
    mixed_radix_plane_kernel(const __grid_constant__ MixedRadixPlaneJob<T> job) {
  extern __shared__ __align__(16) std::byte mixed_radix_plane_shared[];
  const auto transform_along = [&](int axis) {
    auto* points = reinterpret_cast<Complex<T>*>(mixed_radix_plane_shared + (axis == 0 ? 0 : job.shared_bytes(0)));
    return MixedRadixTransform<T>(job.tables[axis], points, job.pitch(axis));
  };
  const MixedRadixTransform<T> x = transform_along(0);
  const MixedRadixTransform<T> y = transform_along(1);
  const LineShare rows = LineShare::of(job.lines(0));
  const LineShare columns = LineShare::of(job.lines(1));
  const Layout& layout = job.panel.geometry.layout;
  auto* const column = reinterpret_cast<Complex<T>*>(job.panel.field + layout.plane * job.panel.panel()) + columns.line;
  const auto stride = static_cast<int>(layout.row / 2);

  // To and from memory, half a warp takes a pair of rows.
  constexpr int step = warp_size / 2;
  const int first = threadIdx.x % step;
  const auto for_row_pairs = [&](const auto& body) {
    for (int line = threadIdx.x / step; line < job.lines(0); line += plane_threads / step) body(line);
  };
  const auto part = [](auto& pair, int i) -> auto& { return i % 2 == 0 ? pair.re : pair.im; };
  __syncthreads();
  wait_for_previous();
  if (job.panel.release_early) release_next();

  if constexpr (Forward) {
    for_row_pairs([&](int line) {
      LinePair<T, 0>(job.panel, job.lines(0), line).with_source([&](const auto& load) {
        load_in_batches<6>(first, layout.cells[0], step, load,
                           [&](int i, Complex<T> value) { x.input_cell(i, line) = value; });
      });
    });
    x.template fft<true>(rows);
    for_row_pairs([&](int line) {
      const auto hand_over = [&](int i, Complex<T> mode) {
        part(y.input_cell(2 * line, i / 2), i) = mode.re;
        part(y.input_cell(2 * line + 1, i / 2), i) = mode.im;
      };
      for (int q = first; q < job.tables[0].pair_count(); q += step) x.read_modes(q, line, hand_over);
    });
    y.template fft<true>(columns);
    for (int q = columns.first; q < job.tables[1].pair_count(); q += columns.step)
      y.read_modes(q, columns.line, [&](int j, Complex<T> mode) { column[j * stride] = mode; });
  } else {
    load_in_batches<4>(
        columns.first, job.tables[1].pair_count(), columns.step,
        [&](int q) { return std::array{column[q * stride], column[y.mirror_slot(q) * stride]}; },
        [&](int q, const auto& modes) { y.write_modes(q, columns.line, modes[0], modes[1]); });
    y.template fft<false>(columns);
    for_row_pairs([&](int line) {
      const auto mode = [&](int i) {
        return Complex<T>{part(y.output_cell(2 * line, i / 2), i), part(y.output_cell(2 * line + 1, i / 2), i)};
      };
      for (int q = first; q < job.tables[0].pair_count(); q += step)
        x.write_modes(q, line, mode(q), mode(x.mirror_slot(q)));
    });
    x.template fft<false>(rows);
    for_row_pairs([&](int line) {
      const LinePair<T, 0> pair(job.panel, job.lines(0), line);
      for (int i = first; i < layout.cells[0]; i += step) pair.store(i, x.output_cell(i, line));
    });
  }
  release_next();
}

}  // namespace millrace
