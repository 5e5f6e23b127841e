// The direct solver's transforms along x and y, in place. Going forward, x can complete a partial divergence.
#pragma once

#include <cooperative_groups.h>

#include "kernels/step/unprojected.hpp"
#include "kernels/tuned/real_transform.cuh"

namespace millrace {

/// With `both`, the blocks of one plane form a cluster, and the plane waits in L2 between its two axes.
enum class PlaneAxes : std::uint8_t { x, y, both };

template <class T>
struct PlaneJob {
  Geometry<T> geometry;
  PartialDivergence<T> partial;  ///< if it has values, they take the place of the field's
  T* field;
  std::array<TransformTables<T>, 2> tables;
  bool downwards;  ///< a kernel starts at the end where the one before it stopped, which is still in L2
  bool release_early;
};

/// The slots of a line whose threads are `Lines` apart.
template <class T, int Lines>
struct ColumnExchange {
  Complex<T>* line;

  MILLRACE_DEVICE Complex<T>& operator[](int i) const { return line[i * Lines]; }
  MILLRACE_DEVICE void sync() const { __syncthreads(); }
};

/// Subtracts the missing terms from two rows of a partial divergence. Only the first can lie on a tile's low side in y.
/// The loads for x and y go out together, so that they cost one trip to memory.
template <class T, int N, int Points>
MILLRACE_DEVICE void complete_divergence(const PlaneJob<T>& job, const RealTransform<T, N, Points>& transform,
                                         const RowExchange<T, N, Points>& exchange, int buffer, Int3 first, Int3 second,
                                         Complex<T> (&v)[Points]) {
  constexpr int width = PartialDivergence<T>::tile_width;
  const PartialDivergence<T>& partial = job.partial;
  const int thread = transform.point(0);
  const int tile = thread / 2 % (N / width);
  const T west = partial.west_term(job.geometry, buffer, (thread % 2 == 0 ? first : second) + along(0, tile * width));
  const auto south = partial.side(job.geometry, buffer, 1, first);
  transform.for_points(
      [&](int e) { v[e].re -= (south.values != nullptr ? south.values[transform.point(e)] : 0) * south.weight; });
  const auto below = partial.side(job.geometry, buffer, 2, first);
  const Offset to_second = job.geometry.layout(second) - job.geometry.layout(first);
  if (below.values != nullptr) {
    transform.for_points([&](int e) {
      const T* value = below.values + transform.point(e);
      v[e] = v[e] - Complex<T>{value[0] * below.weight, value[to_second] * below.weight};
    });
  }
  if (thread < 2 * N / width) (thread % 2 == 0 ? exchange[tile].re : exchange[tile].im) = west;
  exchange.sync();
  transform.for_points([&](int e) {
    const bool may_start_tile = e * transform.threads % width == 0;
    if (may_start_tile && thread % width == 0) v[e] = v[e] - exchange[transform.point(e) / width];
  });
  exchange.sync();
}

/// Each group of N / Points threads transforms two neighbouring rows. `ready()` precedes the first load.
template <class T, int N, int Points, bool Forward, class Ready>
MILLRACE_DEVICE void transform_rows(const PlaneJob<T>& job, unsigned block, Complex<T>* shared, const Ready& ready) {
  using Transform = RealTransform<T, N, Points>;
  using Exchange = RowExchange<T, N, Points>;
  const Layout& layout = job.geometry.layout;
  const unsigned line = threadIdx.x / Transform::threads;
  const unsigned pairs_per_plane = divide_up(layout.cells[1], 2);
  const unsigned pairs = pairs_per_plane * layout.cells[2];
  const unsigned wanted = block * (blockDim.x / Transform::threads) + line;
  const unsigned pair = smaller(wanted, pairs - 1);
  const Int3 first{0, static_cast<int>(pair % pairs_per_plane * 2), static_cast<int>(pair / pairs_per_plane)};
  const Int3 second{0, smaller(first[1] + 1, layout.cells[1] - 1), first[2]};  // an odd row out pairs with itself
  T* const first_row = job.field + layout(first);
  T* const second_row = job.field + layout(second);
  const auto store = [&](int i, Complex<T> value) {
    if (wanted != pair) return;
    second_row[i] = value.im;
    first_row[i] = value.re;  // last, since of a row paired with itself only the first copy is complete
  };

  const Transform transform(job.tables[0], threadIdx.x % Transform::threads);
  const Exchange exchange{shared + line * Exchange::slots};
  ready();
  if constexpr (Forward) {
    const int buffer = job.partial.values != nullptr ? job.partial.choice() : 0;
    const T* const source = job.partial.values != nullptr ? job.partial.values : job.field;
    const T* const first_source = source + layout(first);
    const T* const second_source = source + layout(second);
    typename Transform::Values v;
    Transform::for_points([&](int e) { v[e] = {first_source[transform.point(e)], second_source[transform.point(e)]}; });
    if (job.partial.values != nullptr) complete_divergence(job, transform, exchange, buffer, first, second, v);
    transform.regather(v, exchange);
    transform.forward(v, exchange);
    Transform::for_points([&](int e) { store(transform.point(e), v[e]); });
  } else {
    transform.backward(exchange, [&](int i) { return Complex<T>{first_row[i], second_row[i]}; }, store);
  }
}

/// A block transforms `Lines` pairs of neighbouring columns in one plane.
template <class T, int N, int Points, int Lines, bool Forward, class Ready>
MILLRACE_DEVICE void transform_columns(const PlaneJob<T>& job, unsigned block, Complex<T>* shared, const Ready& ready) {
  using Transform = RealTransform<T, N, Points>;
  const Layout& layout = job.geometry.layout;
  const unsigned pairs = divide_up(layout.cells[0], 2);
  const unsigned blocks_per_plane = divide_up<unsigned>(pairs, Lines);
  const unsigned line = threadIdx.x % Lines;
  const unsigned wanted = block % blocks_per_plane * Lines + line;
  const unsigned pair = smaller(wanted, pairs - 1);
  auto* const column = reinterpret_cast<Complex<T>*>(job.field + layout.plane * (block / blocks_per_plane)) + pair;
  const auto stride = static_cast<int>(layout.row / 2);
  const auto load = [&](int j) { return column[j * stride]; };
  // Spelled apart from the loads' addresses, or the compiler keeps all of those in registers, and spills.
  auto* const store_column = column + (wanted - pair);
  const auto store = [&](int j, Complex<T> value) {
    if (wanted < pairs) store_column[static_cast<unsigned>(j) * static_cast<unsigned>(stride)] = value;
  };

  const Transform transform(job.tables[1], threadIdx.x / Lines);
  const ColumnExchange<T, Lines> exchange{shared + line};
  ready();
  if constexpr (Forward) {
    typename Transform::Values v;
    transform.gather(v, load);
    transform.forward(v, exchange);
    Transform::for_points([&](int e) { store(transform.point(e), v[e]); });
  } else {
    transform.backward(exchange, load, store);
  }
}

template <class T, int N, int Points, int Lines, PlaneAxes Axes, bool Forward>
__global__ void __launch_bounds__(Lines* N / Points, (sizeof(T) == 8 ? 512 : 1024) / (Lines * N / Points))
    plane_transform_kernel(const __grid_constant__ PlaneJob<T> job) {
  extern __shared__ __align__(16) std::byte plane_shared[];
  auto* const shared = reinterpret_cast<Complex<T>*>(plane_shared);
  const unsigned block = job.downwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  const auto after_previous = [&] {
    wait_for_previous();
    if (job.release_early) release_next();
  };
  if constexpr (Axes != PlaneAxes::y) transform_rows<T, N, Points, Forward>(job, block, shared, after_previous);
  if constexpr (Axes == PlaneAxes::y)
    transform_columns<T, N, Points, Lines, Forward>(job, block, shared, after_previous);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if constexpr (Axes == PlaneAxes::both) {
    transform_columns<T, N, Points, Lines, Forward>(job, block, shared,
                                                    [] { cooperative_groups::this_cluster().sync(); });
  }
#endif
  release_next();
}

}  // namespace millrace
