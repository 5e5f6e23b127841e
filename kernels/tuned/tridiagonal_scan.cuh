// The sweeps of kernels/linear/tridiagonal.hpp with one read and one write of the field.
//
// A column is cut into chunks of `Rows` rows, one to a thread, held in registers. Each sweep is a first-order
// recurrence, so a chunk maps the carry that enters it to the one that leaves by gain * carry + offset. A thread finds
// its map with a dry run, a scan over the maps gives its true carry, and it runs again.
#pragma once

#include "kernels/linear/tridiagonal.hpp"
#include "kernels/overlap.cuh"
#include "kernels/step/clock.hpp"

namespace millrace {

template <class T>
struct alignas(2 * sizeof(T)) CarryMap {
  T gain = 1;
  T offset = 0;

  MILLRACE_DEVICE T operator()(T carry) const { return gain * carry + offset; }
  MILLRACE_DEVICE CarryMap after(CarryMap first) const { return {gain * first.gain, (*this)(first.offset)}; }
};

/// A block is blockDim.x columns by blockDim.y chunks. `factors.rows` is padded to whole blocks with rows of no width
/// and a link of one.
template <class T>
struct TridiagonalScanJob {
  TridiagonalFactors<T> factors;
  const T* pinned_pivots;  ///< the inverse pivots of column 0, on a uniform axis with no fixed end
  const T* from;
  T* to;
  Offset row_stride;
  Offset line_stride;
  T scale;
  bool starts_early;
  bool release_early;
  EndOfStep end_of_step;  ///< for one more block to call, if it is wanted
  const T* before;        ///< this and the next are for a kernel that `Adds`: see AddShifted
  Spread spread;
};

/// The carry that enters this thread's chunk. `maps` has room for one map a column and warp.
template <bool Forward, bool HasSpareRegisters, class T>
MILLRACE_DEVICE T incoming_carry(CarryMap<T> map, T closure, CarryMap<T>* maps, unsigned columns) {
  constexpr unsigned widest_shared_turn = 8;
  constexpr unsigned fewest_warps_of_shared_turn = 8;
  const unsigned thread = threadIdx.x + columns * threadIdx.y;
  const unsigned warp = thread / warp_size;
  const unsigned warps = columns * blockDim.y / warp_size;
  const unsigned upstream_lanes = Forward ? thread % warp_size : warp_size - 1 - thread % warp_size;
  const auto upstream = [&](unsigned distance) -> CarryMap<T> {
    const auto fetch = [&](T value) {
      return Forward ? __shfl_up_sync(whole_warp, value, distance) : __shfl_down_sync(whole_warp, value, distance);
    };
    const CarryMap<T> fetched{fetch(map.gain), fetch(map.offset)};
    return upstream_lanes >= distance ? fetched : CarryMap<T>{};
  };
  MILLRACE_UNROLL
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    if (distance >= columns) map = map.after(upstream(distance));
  }
  if (upstream_lanes >= warp_size - columns) maps[warp * columns + threadIdx.x] = map;
  const CarryMap<T> within_warp = upstream(columns);
  __syncthreads();

  // One full turn that ends at this warp. At a wall a gain is zero, which drops what came before.
  const auto map_of = [&](unsigned turn) {
    const unsigned other = Forward ? warp + turn : warp + warps - turn;
    return maps[(other < warps ? other : other - warps) * columns + threadIdx.x];
  };
  T carry = 0;
  if (HasSpareRegisters && columns <= widest_shared_turn && warps >= fewest_warps_of_shared_turn) {
    // A column's lanes take a part of the turn each.
    const unsigned each = (warps * columns + warp_size - 1) / warp_size;
    const unsigned first = thread % warp_size / columns * each;
    CarryMap<T> part;
    for (unsigned turn = first; turn < smaller(first + each, warps); ++turn) part = map_of(turn).after(part);
    MILLRACE_UNROLL
    for (unsigned distance = 1; distance < warp_size; distance *= 2) {
      if (distance < columns) continue;
      const CarryMap<T> other{__shfl_xor_sync(whole_warp, part.gain, distance),
                              __shfl_xor_sync(whole_warp, part.offset, distance)};
      part = (thread & distance) == 0 ? other.after(part) : part.after(other);
    }
    carry = part.offset;
  } else {
#pragma unroll 4
    for (unsigned turn = 0; turn < warps; ++turn) carry = map_of(turn)(carry);
  }
  return within_warp(carry * closure);
}

/// `Uniform`: a uniform periodic axis of whole chunks, where all rows of a column have one pivot. `Width` is
/// blockDim.x, or 0 to leave that open.
template <class T, int Rows, bool Uniform, int Width, bool HasPinned, bool Adds>
MILLRACE_DEVICE void scan_lines(const TridiagonalScanJob<T>& job, CarryMap<T>* maps) {
  const TridiagonalFactors<T>& factors = job.factors;
  const unsigned width = Width > 0 ? Width : blockDim.x;
  const unsigned blocks_per_row = divide_up<unsigned>(factors.across, width);
  const int wanted = blockIdx.x % blocks_per_row * width + threadIdx.x;
  const int i = smaller(wanted, factors.across - 1);
  const int j = blockIdx.x / blocks_per_row;
  const int column = i + j * factors.next_row;
  const int first = threadIdx.y * Rows;
  const int real_rows = factors.length - first;
  const auto is_real = [&](int e) { return Uniform || e < real_rows; };
  constexpr bool few = Rows <= 4;
  constexpr bool has_spare_registers = few || (sizeof(T) == 4 && Uniform);
  TridiagonalRow<T> held[few ? Rows : 1];
  MILLRACE_UNROLL
  for (int e = 0; e < (few ? Rows : 1); ++e) held[e] = factors.rows[first + e];
  const auto row = [&](int e) { return few || Uniform ? held[few ? e : 0] : factors.rows[first + e]; };

  T pivots[Uniform ? 1 : Rows] = {};
  const auto inverse_pivot = [&](int e) {
    return HasPinned && column == 0 ? job.pinned_pivots[first + e] : pivots[Uniform ? 0 : e];
  };
  const T mu = factors.mu[column];
  const T closure = factors.closure[column];
  T excess = factors.table[Offset{Uniform || real_rows <= 0 ? 0 : threadIdx.y} * factors.columns + column];
  const auto factorise = [&] {
    MILLRACE_UNROLL
    for (int e = 0; e < (Uniform ? 1 : Rows); ++e) {
      const T computed = eliminate(row(e), mu, excess);
      const bool pinned = !Uniform && factors.singular && column == 0 && e == real_rows - 1;
      pivots[e] = pinned ? 0 : (is_real(e) ? computed : 1);
    }
  };
  // The divisions hide behind the kernel before, if that leaves room, and else behind this one's loads.
  const bool starts_early = few && job.starts_early;
  if (starts_early) factorise();
  const Offset start = i + j * job.row_stride + first * job.line_stride;
  wait_for_previous();
  if (job.release_early) release_next();

  T v[Rows];
  MILLRACE_UNROLL
  for (int e = 0; e < Rows; ++e) v[e] = is_real(e) ? job.from[start + e * job.line_stride] : 0;
  if (!starts_early) factorise();

  CarryMap<T> map;
  MILLRACE_UNROLL
  for (int e = 0; e < Rows; ++e) {
    const T passed = row(e).link * inverse_pivot(e);
    v[e] *= -job.scale * row(e).width;
    map = {passed * map.gain, passed * (map.offset + v[e])};
  }
  T carry = incoming_carry<true, has_spare_registers>(map, closure, maps, width);
  MILLRACE_UNROLL
  for (int e = 0; e < Rows; ++e) {
    const T eliminated = v[e] + carry;
    v[e] = is_real(e) ? eliminated * inverse_pivot(e) : 0;
    carry = row(e).link * inverse_pivot(e) * eliminated;
  }

  map.offset = 0;
  MILLRACE_UNROLL
  for (int e = Rows - 1; e >= 0; --e) map.offset = v[e] + row(e).link * inverse_pivot(e) * map.offset;
  carry =
      incoming_carry<false, has_spare_registers>(map, closure, maps + width * width * blockDim.y / warp_size, width);
  MILLRACE_UNROLL
  for (int e = Rows - 1; e >= 0; --e) {
    carry = v[e] + row(e).link * inverse_pivot(e) * carry;
    v[e] = carry;
    if (!Adds && is_real(e) && wanted == i) job.to[start + e * job.line_stride] = carry;
  }
  if constexpr (Adds) {
    const T shift = T(shift_of(job.spread));
    MILLRACE_UNROLL
    for (int e = 0; e < Rows; ++e) v[e] = (is_real(e) ? job.before[start + e * job.line_stride] : 0) - shift * v[e];
    MILLRACE_UNROLL
    for (int e = 0; e < Rows; ++e) {
      if (is_real(e) && wanted == i) job.to[start + e * job.line_stride] = v[e];
    }
  }
}

template <class T>
constexpr int most_scan_threads(int rows, bool uniform) {
  return rows <= 4 || rows > 16 || (sizeof(T) == 8 && !uniform) ? 512 : 1024;
}

template <class T, int Rows, bool Uniform, int Width = 0, bool Adds = false>
__global__ void __launch_bounds__(most_scan_threads<T>(Rows, Uniform))
    tridiagonal_scan_kernel(const __grid_constant__ TridiagonalScanJob<T> job) {
  extern __shared__ __align__(16) std::byte scan_shared[];
  auto* const maps = reinterpret_cast<CarryMap<T>*>(scan_shared);
  if constexpr (Rows <= 4) {
    if (job.end_of_step.is_wanted && blockIdx.x == gridDim.x - 1) {
      release_next();
      if (threadIdx.x + threadIdx.y == 0) job.end_of_step.finish([] { wait_for_previous(); });
      return;
    }
  }
  if (Uniform && job.factors.singular && blockIdx.x == 0) {
    scan_lines<T, Rows, Uniform, Width, Uniform, Adds>(job, maps);
  } else {
    scan_lines<T, Rows, Uniform, Width, false, Adds>(job, maps);
  }
  release_next();
}

}  // namespace millrace
