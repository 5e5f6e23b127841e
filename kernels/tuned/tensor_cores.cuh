// Small matrix products on the tensor cores of sm_80 and later. In a warp, lane 4 g + t holds the entries named below.
#pragma once

#include "kernels/tuned/fft.cuh"

namespace millrace {

/// sum (8 x 8) += a (8 x 4) b (4 x 8). A lane holds a[g][t], b[t][g], and sum[g][2 t] and the entry after it.
MILLRACE_DEVICE void multiply_add([[maybe_unused]] double2& sum, [[maybe_unused]] double a, [[maybe_unused]] double b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+d"(sum.x), "+d"(sum.y)
      : "d"(a), "d"(b));
#endif
}

/// Of a 16 x 8 matrix: [g][t], [g + 8][t], [g][t + 4] and [g + 8][t + 4].
template <class T>
using LeftFragment = std::array<T, 4>;
/// Of an 8 x 8 one: [t][g] and [t + 4][g].
template <class T>
using RightFragment = std::array<T, 2>;
/// Of their product: [g][2 t] and the entry after it, then the same in row g + 8.
template <class T>
using ProductFragment = std::array<Complex<T>, 2>;

MILLRACE_DEVICE void multiply_add(ProductFragment<double>& sum, const LeftFragment<double>& a,
                                  const RightFragment<double>& b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(sum[0].re), "+d"(sum[0].im), "+d"(sum[1].re), "+d"(sum[1].im)
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
  MILLRACE_UNROLL
  for (int half = 0; half < 2; ++half) {
    double2 rows{sum[half].re, sum[half].im};
    multiply_add(rows, a[half], b[0]);
    multiply_add(rows, a[half + 2], b[1]);
    sum[half] = {rows.x, rows.y};
  }
#endif
}

/// A float as the sum of two TF32 numbers, which keep ten bits of it each.
struct SplitFloat {
  MILLRACE_DEVICE explicit SplitFloat(float value) {
    constexpr unsigned half_bit = 1U << 12;
    parts[0] = (__float_as_uint(value) + half_bit) & ~(2 * half_bit - 1);
    parts[1] = __float_as_uint(value - __uint_as_float(parts[0])) + half_bit;  // the product ignores the bits below
  }

  unsigned parts[2];
};

/// Three TF32 products give single precision. The tensor cores truncate their sums, so the running one stays outside.
MILLRACE_DEVICE void multiply_add([[maybe_unused]] ProductFragment<float>& sum,
                                  [[maybe_unused]] const LeftFragment<float>& a,
                                  [[maybe_unused]] const RightFragment<float>& b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const SplitFloat left[] = {SplitFloat(a[0]), SplitFloat(a[1]), SplitFloat(a[2]), SplitFloat(a[3])};
  const SplitFloat right[] = {SplitFloat(b[0]), SplitFloat(b[1])};
  ProductFragment<float> part{};
  const auto add = [&](int i, int j) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
        "%3};"
        : "+f"(part[0].re), "+f"(part[0].im), "+f"(part[1].re), "+f"(part[1].im)
        : "r"(left[0].parts[i]), "r"(left[1].parts[i]), "r"(left[2].parts[i]), "r"(left[3].parts[i]),
          "r"(right[0].parts[j]), "r"(right[1].parts[j]));
  };
  add(1, 0);
  add(0, 1);
  add(0, 0);
  sum = {sum[0] + part[0], sum[1] + part[1]};
#endif
}

}  // namespace millrace
