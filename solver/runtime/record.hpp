// Records portable functors in a Program, for whichever device it belongs to.
//
// A file that includes this one is compiled by nvcc when the build has CUDA.
#pragma once

#include "kernels/grid/geometry.hpp"
#include "solver/runtime/cpu_loops.hpp"
#include "solver/runtime/program.hpp"

#ifdef __CUDACC__
#include "kernels/generic.cuh"
#include "solver/runtime/gpu_launch.hpp"
#endif

namespace millrace {

/// The indices that a functor runs over on this rank.
struct Range {
  // NOLINTBEGIN(google-explicit-constructor)
  Range(Int3 extent) : block{{}, extent} {}
  Range(const Block& cells) : block(cells) {}
  /// The rank's cells, for a stencil that writes only its own cell, and reaches two cells at most.
  Range(const Layout& layout) : block(layout.own()), divided_axis(layout.divided_axis) {}
  // NOLINTEND(google-explicit-constructor)

  Block block;
  int divided_axis = -1;
};

namespace detail {

/// A functor of the fused steps says so, which spares the build its loops for the CPU.
template <class Functor>
constexpr bool is_gpu_only = requires { requires Functor::gpu_only; };

template <class Functor>
struct SumRow {
  Functor functor;

  void operator()(Int3 at) const {
    const int row = at[1];
    const int length = functor.length(row);
    decltype(functor.term(0, 0)) sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < length; ++i) sum += functor.term(row, i);
    functor.sums[row] = sum;
  }
};

template <class First, class Second>
struct OneAfterAnother {
  static constexpr bool gpu_only = is_gpu_only<First> || is_gpu_only<Second>;

  First first;
  int first_count;
  Second second;

  MILLRACE_HD void operator()(Int3 number) const {
    number[0] < first_count ? first(number) : second({number[0] - first_count, 0, 0});
  }
};

// A functor and the code for it, without their type, so that the recording itself is compiled once. A kernel is null
// without CUDA, and the CPU's functions are null for a functor that is for the GPU alone.

struct OnceWork {
  std::span<const std::byte> functor;
  const void* kernel;
  void (*call)(const void*);
};

struct CellWork {
  std::span<const std::byte> functor;
  const void* kernel;
  MaxNorm (*run_row)(const void*, Int3, int);
  bool finds_max;
};

struct ReductionWork {
  std::span<const std::byte> functor;
  int words;  ///< of its Value
  const void* kernel;
  const void* kernel_along_z;  ///< may be null
  void (*reduce_row)(const void*, Int3, int, void*);
  void (*finish)(const void*, const void*, Offset, void*);
};

void record_once(Program& program, std::string_view name, const OnceWork& work);
void record_cells(Program& program, std::string_view name, const Range& range, const CellWork& work, MaxNorm* max_norm);
void record_reduction(Program& program, std::string_view name, const Block& block, const ReductionWork& work);

#ifdef __CUDACC__
#define MILLRACE_KERNEL(...) reinterpret_cast<const void*>(__VA_ARGS__)
#else
#define MILLRACE_KERNEL(...) nullptr
#endif

template <bool FindsMax, class Functor>
CellWork cell_work(const Functor& functor) {
  CellWork work{bytes_of(functor), MILLRACE_KERNEL(for_each_kernel<Functor, FindsMax>), nullptr, FindsMax};
  if constexpr (!is_gpu_only<Functor>) work.run_row = cpu::run_row<FindsMax, Functor>;
  return work;
}

template <class Functor>
ReductionWork reduction_work(const Functor& functor, const void* kernel_along_z) {
  ReductionWork work{bytes_of(functor),
                     sizeof(typename Functor::Value) / sizeof(double),
                     MILLRACE_KERNEL(reduce_kernel<Functor, false>),
                     kernel_along_z,
                     nullptr,
                     nullptr};
  if constexpr (!is_gpu_only<Functor>) {
    work.reduce_row = cpu::reduce_row<Functor>;
    work.finish = cpu::finish<Functor>;
  }
  return work;
}

template <class Functor>
void call(const void* functor) {
  (*static_cast<const Functor*>(functor))();
}

}  // namespace detail

/// Calls `functor()` on one thread.
template <class Functor>
void once(Program& program, std::string_view name, const Functor& functor) {
  detail::record_once(program, name, {bytes_of(functor), MILLRACE_KERNEL(once_kernel<Functor>), detail::call<Functor>});
}

/// Calls `functor(at)` for every index of the range, in any order.
template <class Functor>
void for_each(Program& program, std::string_view name, const Range& range, const Functor& functor) {
  detail::record_cells(program, name, range, detail::cell_work<false>(functor), nullptr);
}

/// The same for a functor that is shaped for the CPU, so that no CUDA kernel is built from it.
template <class Functor>
void for_each_on_cpu(Program& program, std::string_view name, Int3 extent, const Functor& functor) {
  detail::record_cells(program, name, extent, {bytes_of(functor), nullptr, cpu::run_row<false, Functor>, false},
                       nullptr);
}

/// Like for_each, raising `*max_norm` to the largest MaxNorm that the functor returns on any rank, unless it is null.
template <class Functor>
void for_each(Program& program, std::string_view name, const Range& range, const Functor& functor, MaxNorm* max_norm) {
  detail::record_cells(program, name, range, detail::cell_work<true>(functor), max_norm);
}

/// Raises each of these to the largest that any rank has there.
void merge_max_norms(Program& program, const std::array<MaxNorm*, 3>& norms);

/// Merges the Values that `functor(at)` returns on all ranks, in a fixed order, and calls `functor.finish(total)` once
/// on each. A Value consists of doubles, which start as zeros. A single rank records nothing for an empty range.
template <class Functor>
void reduce(Program& program, std::string_view name, const Range& range, const Functor& functor) {
  detail::record_reduction(program, name, range.block, detail::reduction_work(functor, nullptr));
}

/// Over all the cells, which repays a kernel of its own.
template <class Functor>
void reduce(Program& program, std::string_view name, const Layout& layout, const Functor& functor) {
  detail::record_reduction(program, name, layout.own(),
                           detail::reduction_work(functor, MILLRACE_KERNEL(reduce_kernel<Functor, true>)));
}

/// Sets `functor.sums[row]` to the sum of `functor.term(row, i)` for i up to `functor.length(row)`, which is constant.
template <class Functor>
void sum_rows(Program& program, std::string_view name, int rows, const Functor& functor) {
#ifdef __CUDACC__
  if (program.on_gpu()) {
    launch(program, name, sum_rows_kernel<Functor>,
           {{divide_up(rows * warp_size, generic_block_size), 1, 1}, {generic_block_size, 1, 1}},
           Job<RowRange, Functor>{{rows}, functor});
    return;
  }
#endif
  for_each_on_cpu(program, name, {1, rows, 1}, detail::SumRow<Functor>{functor});
}

/// One functor for two lists that do not depend on each other, so that one kernel serves both.
template <class First, class Second>
detail::OneAfterAnother<First, Second> chain(const First& first, int first_count, const Second& second) {
  return {first, first_count, second};
}

/// The extent of a list.
inline Int3 list_of(std::size_t count) { return {static_cast<int>(count), 1, 1}; }

}  // namespace millrace
