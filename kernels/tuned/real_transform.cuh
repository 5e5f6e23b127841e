// The transforms that diagonalise a uniform axis: Hartley if it is periodic, and cosine between walls.
//
// Two real lines ride one complex FFT, as its real and imaginary parts. The cosine transform follows Makhoul
// (IEEE Trans. ASSP 28, 1980): even cells forwards, then odd cells backwards, an FFT, and a quarter-sample phase.
#pragma once

#include "kernels/tuned/fft.cuh"

namespace millrace {

template <class T>
struct TransformTables {
  const Complex<T>* roots;   ///< exp(-2 pi i k / N)
  const Complex<T>* phases;  ///< exp(-pi i k / 2N)
  bool cosine;
};

/// What a forward and a backward transform multiply by.
constexpr double real_transform_gain(int n, bool cosine) { return (cosine ? 2.0 : 4.0) * n; }

/// Each of the two lines' own spectrum, from a mode of their FFT and its mirror image: its real part after a turn.
template <class T>
MILLRACE_DEVICE Complex<T> separated(Complex<T> mode, Complex<T> mirror, Complex<T> turn) {
  const Complex<T> sum = mode + mirror;
  const Complex<T> difference = mode - mirror;
  return {turn.re * sum.re - turn.im * difference.im, turn.re * sum.im + turn.im * difference.re};
}

template <class T, int N, int Points>
class RealTransform {
 public:
  static constexpr int threads = N / Points;
  using Values = Complex<T>[Points];

  MILLRACE_DEVICE RealTransform(const TransformTables<T>& tables, int thread)
      : fft_(tables.roots, thread), phase_(tables.phases[thread]), thread_(thread), cosine_(tables.cosine) {}

  /// The thread's own point e.
  MILLRACE_DEVICE int point(int e) const { return thread_ + threads * e; }

  /// Gets the input of forward() from `load(cell)`.
  template <class Load>
  MILLRACE_DEVICE void gather(Values& v, const Load& load) const {
    if (cosine_) {
      for_points([&](int e) { v[e] = load(folded(point(e))); });
    } else {
      for_points([&](int e) { v[e] = load(point(e)); });
    }
  }

  /// Turns the thread's own cells into the input of forward().
  template <class Exchange>
  MILLRACE_DEVICE void regather(Values& v, const Exchange& exchange) const {
    if (!cosine_) return;
    publish(v, exchange);
    for_points([&](int e) { v[e] = exchange[folded(point(e))]; });
    exchange.sync();
  }

  /// Leaves the modes point(e).
  template <class Exchange>
  MILLRACE_DEVICE void forward(Values& v, const Exchange& exchange) const {
    fft_(v, thread_, exchange);
    separate(v, exchange, cosine_);
  }

  /// From `load(mode)` to `store(cell, value)`. Every load comes before the line's first store.
  template <class Exchange, class Load, class Store>
  MILLRACE_DEVICE void backward(const Exchange& exchange, const Load& load, const Store& store) const {
    Values v;
    for_points([&](int e) { v[e] = load(point(e)); });
    if (cosine_) {
      publish(v, exchange);
      for_points([&](int e) {
        const Complex<T> mirror = point(e) == 0 ? Complex<T>{} : exchange[opposite(e)];
        v[e] = phase(e).conjugate() * (v[e] + mirror.times_minus_i());
      });
      exchange.sync();
    }
    fft_(v, thread_, exchange);
    if (cosine_) {
      // The inverse FFT is the forward one, read backwards.
      exchange.sync();
      for_points([&](int e) { exchange[folded(opposite(e))] = v[e]; });
      exchange.sync();
      for_points([&](int e) { v[e] = exchange[point(e)]; });
    } else {
      separate(v, exchange, false);  // the Hartley transform is its own inverse
    }
    for_points([&](int e) { store(point(e), v[e]); });
  }

  template <class Body>
  MILLRACE_DEVICE static void for_points(const Body& body) {
    MILLRACE_UNROLL
    for (int e = 0; e < Points; ++e) body(e);
  }

 private:
  MILLRACE_DEVICE static int folded(int m) { return m < N / 2 ? 2 * m : 2 * (N - m) - 1; }
  MILLRACE_DEVICE int opposite(int e) const { return (N - point(e)) & (N - 1); }
  MILLRACE_DEVICE Complex<T> phase(int e) const { return turned(phase_, 16 * e / Points); }

  template <class Exchange>
  MILLRACE_DEVICE void publish(const Values& v, const Exchange& exchange) const {
    for_points([&](int e) { exchange[point(e)] = v[e]; });
    exchange.sync();
  }

  template <class Exchange>
  MILLRACE_DEVICE void separate(Values& v, const Exchange& exchange, bool cosine) const {
    exchange.sync();
    publish(v, exchange);
    const auto combine = [&](int e, Complex<T> phase) { v[e] = separated(v[e], exchange[opposite(e)], phase); };
    if (cosine) {
      for_points([&](int e) { combine(e, phase(e)); });
    } else {
      for_points([&](int e) { combine(e, {1, 1}); });
    }
  }

  Fft<T, N, Points> fft_;
  Complex<T> phase_;
  int thread_;
  bool cosine_;
};

/// The slots of a line whose threads are neighbours. The padding keeps strided writes free of bank conflicts.
template <class T, int N, int Points>
struct RowExchange {
  static constexpr int slots = N + N / Points;
  Complex<T>* line;

  MILLRACE_DEVICE Complex<T>& operator[](unsigned i) const { return line[i + i / Points]; }
  MILLRACE_DEVICE void sync() const {
    if constexpr (N / Points <= warp_size) {
      __syncwarp();
    } else {
      __syncthreads();
    }
  }
};

}  // namespace millrace
