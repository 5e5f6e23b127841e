#include "solver/runtime/record.hpp"

#include "kernels/generic_ranges.hpp"
#include "solver/runtime/gpu_launch.hpp"

namespace millrace {
namespace {

using MaxNorms = std::array<MaxNorm, 3>;

/// Either leaves this rank's share, or merges all.
struct ShareMaxNorms {
  std::array<MaxNorm*, 3> norms;  ///< some may be null
  MaxNorms* shares;
  int own, ranks;
  bool merges;

  MILLRACE_HD void operator()() const {
    for_axes<3>([&](int i) {
      if (norms[i] == nullptr) return;
      if (!merges) shares[own][i] = *norms[i];
      for (int rank = 0; merges && rank < ranks; ++rank) *norms[i] = larger(*norms[i], shares[rank][i]);
    });
  }
};

/// The first of these shapes, unless a later one leaves clearly fewer threads outside the grid.
Int3 block_shape(Int3 extent) {
  if (extent[1] == 1 && extent[2] == 1) return {generic_block_size, 1, 1};
  const auto threads = [&](Int3 block) {
    double count = generic_block_size;
    for (int d = 0; d < 3; ++d) count *= divide_up(extent[d], block[d]);
    return count;
  };
  Int3 best{32, 4, 2};
  const std::array<Int3, 7> later{
      {{32, 8, 1}, {64, 2, 2}, {128, 1, 2}, {16, 4, 4}, {16, 16, 1}, {16, 2, 8}, {8, 8, 4}}};
  for (const Int3 shape : later) {
    if (threads(shape) < 0.92 * threads(best)) best = shape;
  }
  return best;
}

int count_blocks(Int3 tiles) { return tiles[0] * tiles[1] * tiles[2]; }

CellRange tile_cells(const Program& program, const Block& cells, MaxNorm* max_norm) {
  const Int3 extent = cells.extent;
  const Int3 block = block_shape(extent);
  const Int3 tiles{divide_up(extent[0], block[0]), divide_up(extent[1], block[1]), divide_up(extent[2], block[2])};
  const bool release_early = count_blocks(tiles) <= 2 * program.device().traits().multiprocessors;
  return {cells.first, cells.first + extent, tiles, release_early, max_norm, program.skip_flag()};
}

std::vector<std::byte> copy_of(std::span<const std::byte> functor) { return {functor.begin(), functor.end()}; }

void record_block(Program& program, std::string_view name, const Block& block, const detail::CellWork& work,
                  MaxNorm* max_norm) {
  if (block.extent[0] == 0) return;
  if (program.on_gpu() && work.kernel != nullptr) {
    const CellRange range = tile_cells(program, block, max_norm);
    return record_kernel(program, name, work.kernel, {{count_blocks(range.tiles), 1, 1}, block_shape(block.extent)},
                         bytes_of(range), work.functor);
  }
  const int threads = program.device().traits().threads;
  program.add(Operation::Kind::kernel, std::string(name), [=, functor = copy_of(work.functor)](const Launch&) {
    const cpu::Pieces pieces{block.first, block.extent};
    const Offset count = pieces.count();
    MaxNorm found = 0;
#pragma omp parallel for schedule(static) num_threads(threads) if (threads > 1 && count > 1) reduction(max : found)
    for (Offset piece = 0; piece < count; ++piece) {
      const Int3 start = pieces.start(piece);
      found = larger(found, work.run_row(functor.data(), start, pieces.end(start)));
    }
    if (max_norm != nullptr) *max_norm = larger(*max_norm, found);
  });
}

/// While halos are on their way, the layers that need none go first.
void record_beside_halos(Program& program, std::string_view name, const Range& range, const detail::CellWork& work,
                         MaxNorm* max_norm) {
  constexpr int reach = 2;
  const int axis = range.divided_axis;
  const int inner = axis < 0 ? 0 : range.block.extent[axis] - 2 * reach;
  const auto record_layers = [&](const char* part, int first, int count) {
    Block block = range.block;
    block.first[axis] += first;
    block.extent[axis] = count;
    record_block(program, std::string(name) + part, block, work, max_norm);
  };
  if (inner > 0 && program.beside_halos([&] { record_layers(", inside", reach, inner); })) {
    record_layers(", low rim", 0, reach);
    record_layers(", high rim", reach + inner, reach);
  } else {
    record_block(program, name, range.block, work, max_norm);
  }
}

void reduce_on_gpu(Program& program, std::string_view name, const Block& block, const detail::ReductionWork& work,
                   double* share) {
  constexpr int enough_blocks = 512;  // fixed, so that the sum's order is the same on every card
  constexpr int most_rounds = 16;
  CellRange cells = tile_cells(program, block, nullptr);
  int axis = 2;
  while (axis > 0 && block.extent[axis] == 1) --axis;
  const int rounds = larger(1, smaller(count_blocks(cells.tiles) / enough_blocks, most_rounds));
  cells.tiles[axis] = divide_up(cells.tiles[axis], rounds);
  const int blocks = count_blocks(cells.tiles);
  Device& device = program.device();
  auto* partials = device.allocate<double>(static_cast<std::size_t>(blocks) * work.words);
  const ReductionRange range{cells, axis, rounds, blocks, partials, device.allocate<unsigned>(1), share};
  record_kernel(program, name, axis == 2 && work.kernel_along_z != nullptr ? work.kernel_along_z : work.kernel,
                {{blocks, 1, 1}, block_shape(block.extent)}, bytes_of(range), work.functor);
}

/// Unless `share` is null, that gets the total in place of the functor.
void reduce_block(Program& program, std::string_view name, const Block& block, const detail::ReductionWork& work,
                  double* share) {
  if (block.extent[0] == 0) return;
  if (program.on_gpu()) return reduce_on_gpu(program, name, block, work, share);
  const int threads = program.device().traits().threads;
  program.add(Operation::Kind::kernel, std::string(name), [=, functor = copy_of(work.functor)](const Launch&) {
    const cpu::Pieces pieces{block.first, block.extent};
    const Offset count = pieces.count();
    std::vector<double> partials(count * work.words);
#pragma omp parallel for schedule(static) num_threads(threads) if (threads > 1 && count > 1)
    for (Offset piece = 0; piece < count; ++piece) {
      const Int3 start = pieces.start(piece);
      work.reduce_row(functor.data(), start, pieces.end(start), &partials[piece * work.words]);
    }
    work.finish(functor.data(), partials.data(), count, share);
  });
}

/// In the same order on all ranks, so that all get the same bits.
void merge_shares(Program& program, const detail::ReductionWork& work, double* shares) {
  const int ranks = program.device().rank_count();
  if (program.on_gpu()) {
    const ReductionRange range{tile_cells(program, {{}, {1, 1, 1}}, nullptr), 0, 0, ranks, shares, nullptr, nullptr};
    return record_kernel(program, "merge shares", work.kernel, {{1, 1, 1}, {generic_block_size, 1, 1}}, bytes_of(range),
                         work.functor);
  }
  program.add(Operation::Kind::kernel, "merge shares", [=, functor = copy_of(work.functor)](const Launch&) {
    work.finish(functor.data(), shares, ranks, nullptr);
  });
}

}  // namespace

void detail::record_once(Program& program, std::string_view name, const OnceWork& work) {
  if (program.on_gpu()) return record_kernel(program, name, work.kernel, {}, work.functor);
  program.add(Operation::Kind::kernel, std::string(name),
              [call = work.call, functor = copy_of(work.functor)](const Launch&) { call(functor.data()); });
}

void detail::record_cells(Program& program, std::string_view name, const Range& range, const CellWork& work,
                          MaxNorm* max_norm) {
  record_beside_halos(program, name, range, work, max_norm);
  if (work.finds_max && (max_norm != nullptr || !program.device().traits().real))
    merge_max_norms(program, {max_norm, nullptr, nullptr});
}

void merge_max_norms(Program& program, const std::array<MaxNorm*, 3>& norms) {
  Device& device = program.device();
  if (device.rank_count() == 1) return;
  auto* shares = device.allocate<MaxNorms>(device.rank_count());
  once(program, "share peaks", ShareMaxNorms{norms, shares, device.rank(), device.rank_count(), false});
  program.gather("gather peaks", shares, sizeof(MaxNorms));
  once(program, "merge peaks", ShareMaxNorms{norms, shares, device.rank(), device.rank_count(), true});
}

void detail::record_reduction(Program& program, std::string_view name, const Block& block, const ReductionWork& work) {
  Device& device = program.device();
  if (device.rank_count() == 1) return reduce_block(program, name, block, work, nullptr);
  auto* shares = device.allocate<double>(static_cast<std::size_t>(device.rank_count()) * work.words);
  reduce_block(program, name, block, work, element_of(shares, Offset{device.rank()} * work.words));
  program.gather("gather shares", shares, work.words * sizeof(double));
  merge_shares(program, work, shares);
}

}  // namespace millrace
