// A Stockham FFT of N points, shared by N / Points threads that keep their points in registers.
//
// Thread t holds the points t + e N / Points, before and after. Between passes the threads trade them through an
// Exchange: `exchange[i]` is the line's slot i in shared memory, and `exchange.sync()` joins the line's threads.
#pragma once

#include "kernels/overlap.cuh"

namespace millrace {

template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T re, im;

  MILLRACE_DEVICE Complex operator+(Complex b) const { return {re + b.re, im + b.im}; }
  MILLRACE_DEVICE Complex operator-(Complex b) const { return {re - b.re, im - b.im}; }
  MILLRACE_DEVICE Complex operator*(Complex b) const { return {re * b.re - im * b.im, re * b.im + im * b.re}; }
  MILLRACE_DEVICE Complex operator*(T factor) const { return {re * factor, im * factor}; }
  MILLRACE_DEVICE Complex conjugate() const { return {re, -im}; }
  MILLRACE_DEVICE Complex times_minus_i() const { return {im, -re}; }
};

/// z exp(-i pi steps / 32), for a constant 0 <= steps < 32.
template <class T>
MILLRACE_DEVICE Complex<T> turned(Complex<T> z, int steps) {
  constexpr double cosine[] = {1,
                               0.99518472667219688624,
                               0.98078528040323044913,
                               0.95694033573220886494,
                               0.92387953251128675613,
                               0.88192126434835502971,
                               0.83146961230254523708,
                               0.77301045336273696081,
                               0.70710678118654752440,
                               0.63439328416364549822,
                               0.55557023301960222474,
                               0.47139673682599764856,
                               0.38268343236508977173,
                               0.29028467725446236764,
                               0.19509032201612826785,
                               0.09801714032956060199};
  const int rest = steps % 16;
  if (rest != 0) z = z * Complex<T>{T(cosine[rest]), T(-cosine[16 - rest])};
  return steps < 16 ? z : z.times_minus_i();
}

/// exp(2 pi i k / Prime), for 3, 5 and 7 and a constant k.
template <int Prime, class T>
MILLRACE_DEVICE Complex<T> prime_root(int k) {
  constexpr double roots[3][3][2] = {
      {{-0.5, 0.86602540378443864676}},
      {{0.30901699437494742410, 0.95105651629515357212}, {-0.80901699437494742410, 0.58778525229247312917}},
      {{0.62348980185873353053, 0.78183148246802980871},
       {-0.22252093395631440429, 0.97492791218182360702},
       {-0.90096886790241912624, 0.43388373911755812048}}};
  const bool is_upper = 2 * (k % Prime) < Prime;
  const int index = (is_upper ? k % Prime : Prime - k % Prime) - 1;
  return {T(roots[Prime / 2 - 1][index][0]), T(is_upper ? 1 : -1) * T(roots[Prime / 2 - 1][index][1])};
}

/// Mode k and its mirror image share their sums.
template <int Prime, class T>
MILLRACE_DEVICE void prime_dft(Complex<T> (&v)[Prime]) {
  constexpr int half = Prime / 2;
  const Complex<T> first = v[0];
  Complex<T> sums[half];
  Complex<T> differences[half];
  MILLRACE_UNROLL
  for (int j = 1; j <= half; ++j) {
    sums[j - 1] = v[j] + v[Prime - j];
    differences[j - 1] = v[j] - v[Prime - j];
    v[0] = v[0] + sums[j - 1];
  }
  MILLRACE_UNROLL
  for (int k = 1; k <= half; ++k) {
    Complex<T> even = first;
    Complex<T> odd = differences[0] * prime_root<Prime, T>(k).im;
    MILLRACE_UNROLL
    for (int j = 1; j <= half; ++j) {
      even = even + sums[j - 1] * prime_root<Prime, T>(j * k).re;
      if (j > 1) odd = odd + differences[j - 1] * prime_root<Prime, T>(j * k).im;
    }
    v[k] = even + odd.times_minus_i();
    v[Prime - k] = even - odd.times_minus_i();
  }
}

/// Multiplies point r by the r-th power of `root`.
template <int Radix, class T>
MILLRACE_DEVICE void twiddle(Complex<T> (&v)[Radix], Complex<T> root) {
  Complex<T> power[Radix];
  MILLRACE_UNROLL
  for (int r = 1; r < Radix; ++r) {
    power[r] = r == 1 ? root : power[r / 2] * power[r - r / 2];
    v[r] = v[r] * power[r];
  }
}

/// A transform of up to 8 points, or of 16, within one thread.
template <int Radix, class T>
MILLRACE_DEVICE void small_dft(Complex<T> (&v)[Radix]) {
  if constexpr (Radix == 6) {  // by prime factors, which need no twiddles
    Complex<T> even[] = {v[0], v[2], v[4]};
    Complex<T> odd[] = {v[3], v[5], v[1]};
    prime_dft(even);
    prime_dft(odd);
    MILLRACE_UNROLL
    for (int k = 0; k < Radix; ++k) v[k] = k % 2 == 0 ? even[k % 3] + odd[k % 3] : even[k % 3] - odd[k % 3];
  } else if constexpr (Radix > 1 && Radix % 2 == 1) {
    prime_dft(v);
  } else if constexpr (Radix > 1) {
    Complex<T> even[Radix / 2];
    Complex<T> odd[Radix / 2];
    MILLRACE_UNROLL
    for (int k = 0; k < Radix / 2; ++k) {
      even[k] = v[2 * k];
      odd[k] = v[2 * k + 1];
    }
    small_dft(even);
    small_dft(odd);
    MILLRACE_UNROLL
    for (int k = 0; k < Radix / 2; ++k) {
      const Complex<T> twisted = turned(odd[k], 64 * k / Radix);
      v[k] = even[k] + twisted;
      v[k + Radix / 2] = even[k] - twisted;
    }
  }
}

/// The pass that follows transforms of length `Done`, holding the later passes. Constructing it loads the twiddles.
template <class T, int N, int Points, int Done = 1>
class Fft {
 public:
  /// `roots[k]` is exp(-2 pi i k / N).
  MILLRACE_DEVICE Fft(const Complex<T>* roots, int thread) : later_(roots, thread) {
    if constexpr (Done > 1) {
      MILLRACE_UNROLL
      for (int b = 0; b < butterflies; ++b) twiddle_[b] = roots[(thread + threads * b) % Done * (N / Done / radix)];
    }
  }

  template <class Exchange>
  MILLRACE_DEVICE void operator()(Complex<T> (&v)[Points], int thread, const Exchange& exchange) const {
    MILLRACE_UNROLL
    for (int b = 0; b < butterflies; ++b) butterfly(v, b);
    if constexpr (Done * radix < N) {
      if (Done > 1) exchange.sync();
      MILLRACE_UNROLL
      for (int r = 0; r < Points; ++r) exchange[thread / Done * Done * radix + thread % Done + r * Done] = v[r];
      exchange.sync();
      MILLRACE_UNROLL
      for (int e = 0; e < Points; ++e) v[e] = exchange[thread + threads * e];
      later_(v, thread, exchange);
    }
  }

 private:
  static constexpr int threads = N / Points;
  static constexpr int radix = N / Done < Points ? N / Done : Points;
  static constexpr int butterflies = Points / radix;

  MILLRACE_DEVICE void butterfly(Complex<T> (&v)[Points], int b) const {
    Complex<T> x[radix];
    MILLRACE_UNROLL
    for (int r = 0; r < radix; ++r) x[r] = v[b + butterflies * r];
    if constexpr (Done > 1) twiddle(x, twiddle_[b]);
    small_dft(x);
    MILLRACE_UNROLL
    for (int r = 0; r < radix; ++r) v[b + butterflies * r] = x[r];
  }

  Complex<T> twiddle_[butterflies];
  Fft<T, N, Points, Done * radix> later_;
};

template <class T, int N, int Points>
class Fft<T, N, Points, N> {
 public:
  MILLRACE_DEVICE Fft(const Complex<T>* /*roots*/, int /*thread*/) {}
};

}  // namespace millrace
