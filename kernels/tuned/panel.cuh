// A block's share of a pass of the direct solver: a panel of neighbouring lines along x or y, taken in pairs.
#pragma once

#include "kernels/step/unprojected.hpp"
#include "kernels/tuned/fft.cuh"

namespace millrace {

constexpr int panel_threads = 256;

template <class T>
struct PanelJob {
  Geometry<T> geometry;
  PartialDivergence<T> partial;  ///< if it has values, they take the place of the source's; only along x
  const T* source;               ///< may differ from the field along x
  T* field;
  int pair_bits;   ///< a panel has 2 to this power of pairs of lines
  bool downwards;  ///< a kernel starts at the end where the one before it stopped, which is still in L2
  bool release_early;

  MILLRACE_DEVICE int pairs() const { return 1 << pair_bits; }
  MILLRACE_DEVICE unsigned panel() const { return downwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x; }
};

/// One pair of a panel's lines along `Axis`. Past the grid's end it repeats the last pair, and stores nothing.
template <class T, int Axis>
class LinePair;

template <class T>
class LinePair<T, 0> {
 public:
  /// The threads of a pair are neighbours.
  MILLRACE_DEVICE static int pair_of_thread(const PanelJob<T>& job) {
    return threadIdx.x * job.pairs() / panel_threads;
  }
  MILLRACE_DEVICE static int first_point(const PanelJob<T>& job) {
    return threadIdx.x & ((panel_threads >> job.pair_bits) - 1);
  }

  MILLRACE_DEVICE LinePair(const PanelJob<T>& job, int pair) : LinePair(job, job.pairs(), pair) {}

  MILLRACE_DEVICE LinePair(const PanelJob<T>& job, int pairs_per_panel, int pair) : job_(job) {
    const Layout& layout = job.geometry.layout;
    const unsigned pairs_per_plane = divide_up(layout.cells[1], 2);
    const unsigned wanted = job.panel() * pairs_per_panel + pair;
    const unsigned taken = smaller(wanted, pairs_per_plane * layout.cells[2] - 1);
    first_ = {0, static_cast<int>(taken % pairs_per_plane * 2), static_cast<int>(taken / pairs_per_plane)};
    start_ = layout(first_);
    to_second_ =
        first_[1] + 1 < layout.cells[1] ? static_cast<int>(layout.row) : 0;  // an odd row out pairs with itself
    stores_ = wanted == taken;
  }

  MILLRACE_DEVICE Complex<T> load(int i) const { return load(job_.source + start_, i); }

  MILLRACE_DEVICE void store(int i, Complex<T> value) const {
    if (!stores_) return;
    job_.field[start_ + to_second_ + i] = value.im;
    job_.field[start_ + i] = value.re;  // last, since of a row paired with itself only the first copy is complete
  }

  /// A pass along y pairs the last of an odd number of columns with a ghost, which must not grow from solve to solve.
  MILLRACE_DEVICE void clear_odd_column() const {
    const int n = job_.geometry.layout.cells[0];
    if (n % 2 == 1 && first_point(job_) == 0) store(n, {});
  }

  /// Calls `body(load)`, with a `load` that completes the job's partial divergence if it has one.
  template <class Body>
  MILLRACE_DEVICE void with_source(const Body& body) const {
    const PartialDivergence<T>& partial = job_.partial;
    if (partial.values == nullptr) return body([&](int i) { return load(i); });
    const Geometry<T>& geometry = job_.geometry;
    const int buffer = partial.choice();
    const auto south = partial.side(geometry, buffer, 1, first_);  // only the first row can lie on that side
    const auto below = partial.side(geometry, buffer, 2, first_);
    const T* const u = partial.buffers[buffer][0] + start_;
    body([&](int i) {
      const bool starts_tile = i % partial.tile_width == 0;
      const Complex<T> west = starts_tile ? load(u, i + static_cast<int>(geometry.to_low_face(0, i))) : Complex<T>{};
      const T west_weight = starts_tile ? geometry.axes[0].inverse_width[i] : 0;
      const Complex<T> from_south{south.values != nullptr ? south.values[i] : 0, 0};
      const Complex<T> from_below = below.values != nullptr ? load(below.values, i) : Complex<T>{};
      return load(partial.values + start_, i) - west * west_weight - from_south * south.weight -
             from_below * below.weight;
    });
  }

 private:
  MILLRACE_DEVICE Complex<T> load(const T* row, int i) const { return {row[i], row[i + to_second_]}; }

  const PanelJob<T>& job_;
  Int3 first_;
  Offset start_;
  int to_second_;
  bool stores_;
};

template <class T>
class LinePair<T, 1> {
 public:
  /// Neighbouring threads take neighbouring pairs.
  MILLRACE_DEVICE static int pair_of_thread(const PanelJob<T>& job) { return threadIdx.x & (job.pairs() - 1); }
  MILLRACE_DEVICE static int first_point(const PanelJob<T>& job) { return threadIdx.x >> job.pair_bits; }

  MILLRACE_DEVICE LinePair(const PanelJob<T>& job, int pair) : stride_(static_cast<int>(job.geometry.layout.row / 2)) {
    const Layout& layout = job.geometry.layout;
    const unsigned pairs = divide_up(layout.cells[0], 2);
    const unsigned panels_per_plane = (pairs + job.pairs() - 1) >> job.pair_bits;
    const unsigned wanted = job.panel() % panels_per_plane * job.pairs() + pair;
    column_ = reinterpret_cast<Complex<T>*>(job.field + layout.plane * (job.panel() / panels_per_plane)) +
              smaller(wanted, pairs - 1);
    stores_ = wanted < pairs;
  }

  MILLRACE_DEVICE Complex<T> load(int j) const { return column_[j * stride_]; }
  MILLRACE_DEVICE void store(int j, Complex<T> value) const {
    if (stores_) column_[j * stride_] = value;
  }

  MILLRACE_DEVICE void clear_odd_column() const {}

  template <class Body>
  MILLRACE_DEVICE void with_source(const Body& body) const {
    body([&](int j) { return load(j); });
  }

 private:
  Complex<T>* column_;
  int stride_;
  bool stores_;
};

/// Calls `keep(i, load(i))` for i from `first` to `end` in strides of `step`, with `Batch` loads in flight together.
template <int Batch, class Load, class Keep>
MILLRACE_DEVICE void load_in_batches(int first, int end, int step, const Load& load, const Keep& keep) {
#pragma unroll 1
  for (; first < end; first += Batch * step) {
    decltype(load(0)) values[Batch];
    MILLRACE_UNROLL
    for (int b = 0; b < Batch; ++b) values[b] = load(first + b * step < end ? first + b * step : first);
    MILLRACE_UNROLL
    for (int b = 0; b < Batch; ++b) {
      if (first + b * step < end) keep(first + b * step, values[b]);
    }
  }
}

}  // namespace millrace
