// The transforms along x within the fused stage of kernels/tuned/strips.cuh.
#pragma once

#include "kernels/tuned/strip_column.cuh"

namespace millrace {

// In place of a power of two of columns:
constexpr int without_transforms = 0;
constexpr int any_length = -1;  ///< that MixedRadixTransform takes

/// The modes of the pair of rows that holds one row. Every block pairs the same rows, so all see the same pressure to
/// the last bit.
template <class T>
class PressureRows {
 public:
  MILLRACE_DEVICE PressureRows(const StripJob<T>& job, int row) {
    const Layout& layout = job.geometry.layout;
    const int first = larger(row, 0) / 2 * 2;
    first_ = job.pressure + first * layout.row;
    second_ = job.pressure + smaller(first + 1, layout.cells[1] - 1) * layout.row;
  }

  MILLRACE_DEVICE Complex<T> operator()(int i) const { return {first_[i], second_[i]}; }

 private:
  const T* first_;
  const T* second_;
};

/// The transforms of a strip of N columns. Line l takes the window's rows 2 l and 2 l + 1.
template <class T, int N, int Rows>
class StripTransforms {
 public:
  static constexpr int lines = Rows / 2 + 2;
  static constexpr int points = N <= longest_narrow_strip ? 4 : 8;
  using Transform = RealTransform<T, N, points>;

  /// A line of several warps has a barrier of its own.
  struct Exchange : RowExchange<T, N, points> {
    MILLRACE_DEVICE void sync() const {
      if constexpr (Transform::threads <= warp_size) {
        __syncwarp();
      } else {
        asm volatile("bar.sync %0, %1;" ::"r"(1 + threadIdx.x / Transform::threads), "n"(Transform::threads)
                     : "memory");
      }
    }
  };

  struct Shared {
    Complex<T> slots[Transform::threads < warp_size ? 4 : lines][Exchange::slots];  // a fourth fills up a warp
  };

  MILLRACE_DEVICE StripTransforms(const StripJob<T>& job, Shared& shared)
      : job_(job),
        shared_(shared),
        line_(threadIdx.x / Transform::threads),
        transform_(job.tables, threadIdx.x % Transform::threads) {}

  template <class StoredRow>
  MILLRACE_DEVICE void fetch(const StoredRow& stored_row) {
    if (!has_line()) return;
    const PressureRows<T> rows(job_, stored_row(2 * smaller(line_, lines - 1)));
    Transform::for_points([&](int e) { modes_[e] = rows(transform_.point(e)); });
  }

  MILLRACE_DEVICE void restore_pressure() {
    if (has_line()) {
      const Exchange exchange{{shared_.slots[line_]}};
      Complex<T> cells[points];
      int taken = 0;
      int given = 0;
      transform_.backward(
          exchange, [&](int /*mode*/) { return modes_[taken++]; },
          [&](int /*i*/, Complex<T> value) { cells[given++] = value; });
      exchange.sync();
      Transform::for_points([&](int e) { shared_.slots[line_][transform_.point(e)] = cells[e]; });
    }
    __syncthreads();
  }

  MILLRACE_DEVICE T pressure(int r, int i) const {
    return r % 2 == 0 ? shared_.slots[r / 2][i].re : shared_.slots[r / 2][i].im;
  }

  template <class Load, class Store>
  MILLRACE_DEVICE void forward(const Load& load, const Store& store) const {
    if (threadIdx.x >= larger(warp_size, Rows / 2 * Transform::threads)) return;
    typename Transform::Values v;
    const int pair = Rows == 2 ? 0 : line_;
    transform_.gather(v, [&](int i) { return load(pair, i); });
    transform_.forward(v, Exchange{{shared_.slots[line_]}});
    if (line_ == pair) Transform::for_points([&](int e) { store(pair, transform_.point(e), v[e]); });
  }

 private:
  MILLRACE_DEVICE static bool has_line() { return threadIdx.x / warp_size * warp_size < lines * Transform::threads; }

  const StripJob<T>& job_;
  Shared& shared_;
  int line_;
  Transform transform_;
  Complex<T> modes_[points];
};

template <class T, int Rows>
class StripTransforms<T, any_length, Rows> {
 public:
  static constexpr int lines = Rows / 2 + 2;
  static constexpr int pitch = lines | 1;

  /// The transform's own memory starts here.
  struct alignas(16) Shared {};

  MILLRACE_DEVICE StripTransforms(const StripJob<T>& job, Shared& shared)
      : job_(job), transform_(job.mixed_tables, reinterpret_cast<Complex<T>*>(&shared), pitch) {}

  template <class StoredRow>
  MILLRACE_DEVICE void fetch(const StoredRow& stored_row) {
    const int q = threadIdx.x;
    MILLRACE_UNROLL
    for (int line = 0; line < lines && q < job_.mixed_tables.pair_count(); ++line) {
      const PressureRows<T> rows(job_, stored_row(2 * line));
      modes_[line][0] = rows(q);
      modes_[line][1] = rows(transform_.mirror_slot(q));
    }
  }

  MILLRACE_DEVICE void restore_pressure() {
    const int q = threadIdx.x;
    MILLRACE_UNROLL
    for (int line = 0; line < lines && q < job_.mixed_tables.pair_count(); ++line)
      transform_.write_modes(q, line, modes_[line][0], modes_[line][1]);
    transform_.template fft<false>(LineShare::of(lines));
  }

  MILLRACE_DEVICE T pressure(int r, int i) const {
    const Complex<T> pair = transform_.output_cell(i, r / 2);
    return r % 2 == 0 ? pair.re : pair.im;
  }

  template <class Load, class Store>
  MILLRACE_DEVICE void forward(const Load& load, const Store& store) const {
    const int i = threadIdx.x;
    MILLRACE_UNROLL
    for (int pair = 0; pair < Rows / 2; ++pair) {
      if (i < job_.mixed_tables.length) transform_.input_cell(i, pair) = load(pair, i);
    }
    transform_.template fft<true>(LineShare::of(Rows / 2));
    if (i >= job_.mixed_tables.pair_count()) return;
    MILLRACE_UNROLL
    for (int pair = 0; pair < Rows / 2; ++pair)
      transform_.read_modes(i, pair, [&](int slot, Complex<T> mode) { store(pair, slot, mode); });
  }

 private:
  const StripJob<T>& job_;
  MixedRadixTransform<T> transform_;
  Complex<T> modes_[lines][2];
};

template <class T, int Rows>
class StripTransforms<T, without_transforms, Rows> {
 public:
  struct Shared {};
  MILLRACE_DEVICE StripTransforms(const StripJob<T>& /*job*/, Shared& /*shared*/) {}
};

}  // namespace millrace
