// What lets one functor compile for the host and for the device.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

// On the host the loops flatten their functors. GCC does not flatten through a forced inline.
#if defined(__CUDA_ARCH__)
#define MILLRACE_HD __host__ __device__ __forceinline__
#elif defined(__CUDACC__)
#define MILLRACE_HD __host__ __device__ inline
#else
#define MILLRACE_HD inline
#endif

// For a large constructor in a loop, which GCC's flattening leaves as a call.
#if defined(__CUDA_ARCH__)
#define MILLRACE_CONSTRUCTOR MILLRACE_HD
#else
#define MILLRACE_CONSTRUCTOR __attribute__((always_inline, flatten)) MILLRACE_HD
#endif

// For a large function that has many callers, and no loop to vectorise. Its copies would slow the build.
#if defined(__CUDA_ARCH__)
#define MILLRACE_CALLED __host__ __device__ __attribute__((noinline)) inline
#elif defined(__CUDACC__)
#define MILLRACE_CALLED __host__ __device__ __attribute__((noinline, flatten)) inline
#else
#define MILLRACE_CALLED [[gnu::noinline, gnu::flatten]] inline
#endif

namespace millrace {

/// For the few places where the two want different loads.
MILLRACE_HD constexpr bool is_device_code() {
#ifdef __CUDA_ARCH__
  return true;
#else
  return false;
#endif
}

/// A hint for a GPU alone.
MILLRACE_HD void prefetch_to_l2([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// Distance in elements within an array; 64-bit, because large grids pass 2^31.
using Offset = std::ptrdiff_t;

/// A cell index, an extent or a shift. In 2D the third index is 0 and the third extent 1.
using Int3 = std::array<int, 3>;

/// A shift of `steps` cells along one axis.
MILLRACE_HD constexpr Int3 along(int axis, int steps = 1) {
  return {axis == 0 ? steps : 0, axis == 1 ? steps : 0, axis == 2 ? steps : 0};
}

MILLRACE_HD constexpr Int3 operator+(Int3 a, Int3 b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }

/// A box of cells.
struct Block {
  Int3 first{};
  Int3 extent{};
};

/// Calls `body(axis)` for each axis, always unrolled, so that a stencil's offsets become constants.
template <int Dim, class Body>
MILLRACE_HD void for_axes(const Body& body) {
  body(0);
  body(1);
  if constexpr (Dim == 3) body(2);
}

template <class T>
MILLRACE_HD constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
MILLRACE_HD constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
MILLRACE_HD constexpr T divide_up(T count, T size) {
  return (count + size - 1) / size;
}

/// The Value of a reduction that is one sum.
struct Sum {
  double value = 0;

  MILLRACE_HD void merge(const Sum& other) { value += other.value; }
};

/// A magnitude as the bits of a float. These order as the magnitudes do, with NaN above infinity, so an integer
/// maximum finds the peak in any order, can be atomic, and cannot lose a NaN.
using MaxNorm = std::uint32_t;

template <class T>
MILLRACE_HD MaxNorm to_max_norm(T value) {
  const auto rounded = static_cast<float>(value);
#ifdef __CUDA_ARCH__
  return __float_as_uint(rounded) & 0x7fffffffU;
#else
  MaxNorm bits = 0;
  std::memcpy(&bits, &rounded, sizeof bits);
  return bits & 0x7fffffffU;
#endif
}

MILLRACE_HD double from_max_norm(MaxNorm bits) {
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace millrace
