// Records portable functors in a Program, for whichever device it belongs to.
//
// A file that includes this one is compiled by nvcc when the build has CUDA.
#pragma once

#include "solver/runtime/cpu_loops.hpp"
#include "solver/runtime/program.hpp"

#ifdef __CUDACC__
#include "kernels/generic.cuh"
#include "solver/runtime/gpu_launch.hpp"
#endif

namespace millrace {
namespace detail {

#ifdef __CUDACC__
/// The first of these shapes, unless a later one leaves clearly fewer threads outside the grid.
inline Int3 block_shape(Int3 extent) {
  if (extent[1] == 1 && extent[2] == 1) return {generic_block_size, 1, 1};
  const auto threads = [&](Int3 block) {
    double count = generic_block_size;
    for (int d = 0; d < 3; ++d) count *= divide_up(extent[d], block[d]);
    return count;
  };
  Int3 best{32, 4, 2};
  for (const Int3 shape : {Int3{32, 8, 1}, {64, 2, 2}, {128, 1, 2}, {16, 4, 4}, {16, 16, 1}, {16, 2, 8}, {8, 8, 4}}) {
    if (threads(shape) < 0.92 * threads(best)) best = shape;
  }
  return best;
}

template <class Functor>
std::pair<OverCells<Functor>, LaunchShape> tile(const Program& program, Int3 extent, const Functor& functor,
                                                Peak* peak) {
  const Int3 block = block_shape(extent);
  const Int3 tiles{divide_up(extent[0], block[0]), divide_up(extent[1], block[1]), divide_up(extent[2], block[2])};
  const int blocks = tiles[0] * tiles[1] * tiles[2];
  const bool release_early = blocks <= 2 * program.device().traits().multiprocessors;
  return {{functor, extent, tiles, release_early, peak}, {.grid = {blocks, 1, 1}, .block = block}};
}
#endif

template <bool FindPeak, class Functor>
void record_cpu_cells(Program& program, std::string name, Int3 extent, const Functor& functor, Peak* peak) {
  const int threads = program.device().traits().threads;
  program.add(Operation::Kind::kernel, std::move(name), [=](const Launch&) {
    const Peak found = cpu::for_each<FindPeak>(functor, extent, threads);
    if (peak != nullptr) *peak = larger(*peak, found);
  });
}

template <bool FindPeak, class Functor>
void record_cells(Program& program, std::string name, Int3 extent, const Functor& functor, Peak* peak) {
  if (extent[0] == 0) return;
#ifdef __CUDACC__
  if (program.on_gpu()) {
    const auto [job, shape] = tile(program, extent, functor, peak);
    launch(program, std::move(name), for_each_kernel<Functor, FindPeak>, shape, job);
    return;
  }
#endif
  record_cpu_cells<FindPeak>(program, std::move(name), extent, functor, peak);
}

}  // namespace detail

/// Calls `functor(at)` for every index below `extent`, in any order.
template <class Functor>
void for_each(Program& program, std::string name, Int3 extent, const Functor& functor) {
  detail::record_cells<false>(program, std::move(name), extent, functor, nullptr);
}

/// The same for a functor that is shaped for the CPU, so that no CUDA kernel is built from it.
template <class Functor>
void for_each_on_cpu(Program& program, std::string name, Int3 extent, const Functor& functor) {
  detail::record_cpu_cells<false>(program, std::move(name), extent, functor, nullptr);
}

/// Like for_each, raising `*peak` to the largest Peak that the functor returns.
template <class Functor>
void for_each(Program& program, std::string name, Int3 extent, const Functor& functor, Peak* peak) {
  detail::record_cells<true>(program, std::move(name), extent, functor, peak);
}

/// Merges the Values that `functor(at)` returns, in a fixed order, and calls `functor.finish(total)` once.
/// A Value consists of doubles. Nothing is recorded for an empty extent.
template <class Functor>
void reduce(Program& program, std::string name, Int3 extent, const Functor& functor) {
  if (extent[0] == 0) return;
#ifdef __CUDACC__
  if (program.on_gpu()) {
    constexpr int enough_blocks = 512;  // fixed, so that the sum's order is the same on every card
    constexpr int most_rounds = 16;
    auto [cells, shape] = detail::tile(program, extent, functor, nullptr);
    const int last = extent[2] > 1 ? 2 : 1;
    const int rounds = larger(1, smaller(shape.grid[0] / enough_blocks, most_rounds));
    cells.tiles[last] = divide_up(cells.tiles[last], rounds);
    shape.grid[0] = cells.tiles[0] * cells.tiles[1] * cells.tiles[2];
    Device& device = program.device();
    launch(program, std::move(name), last == 2 ? reduce_kernel<Functor, 2> : reduce_kernel<Functor, 1>, shape,
           Reduction<Functor>{cells, rounds, device.allocate<typename Functor::Value>(shape.grid[0]),
                              device.allocate<unsigned>(1)});
    return;
  }
#endif
  const int threads = program.device().traits().threads;
  program.add(Operation::Kind::kernel, std::move(name), [=](const Launch&) { cpu::reduce(functor, extent, threads); });
}

/// Calls `functor()` on one thread.
template <class Functor>
void once(Program& program, std::string name, const Functor& functor) {
#ifdef __CUDACC__
  if (program.on_gpu()) {
    launch(program, std::move(name), once_kernel<Functor>, {}, functor);
    return;
  }
#endif
  program.add(Operation::Kind::kernel, std::move(name), [=](const Launch&) { functor(); });
}

/// An element of an array in device memory. A dry device's arrays are null.
template <class T>
T* element_of(T* array, Offset index) {
  return array == nullptr ? nullptr : array + index;
}

/// The extent of a list.
inline Int3 list_of(std::size_t count) { return {static_cast<int>(count), 1, 1}; }

/// The address of a member of an object in device memory. A dry device's objects are null.
template <class Object, class Member>
Member* member_of(Object* object, Member Object::* member) {
  return object == nullptr ? nullptr : &(object->*member);
}

}  // namespace millrace
