// What the host tells the kernels of generic.cuh. A kernel's argument is one of these, and then its functor.
#pragma once

#include "kernels/portable.hpp"

namespace millrace {

constexpr int generic_block_size = 256;
constexpr int functor_alignment = 16;

struct alignas(functor_alignment) CellRange {
  Int3 first;
  Int3 end;
  Int3 tiles;  ///< blocks along each axis; the grid is flat, because its y and z are limited to 65,535
  bool release_early;
  MaxNorm* max_norm;  ///< or null
  const int* skip;    ///< or null
};

struct ReductionRange {
  CellRange cells;
  int axis;
  int rounds;          ///< a block takes this many tiles in a row along that axis, and `cells.tiles` counts such runs
  int partial_count;   ///< one for each block, or for each rank
  double* partials;    ///< the functor's Values
  unsigned* arrivals;  ///< null if the partials are given
  double* share;       ///< unless null, gets the total, and the functor is not finished
};

struct alignas(functor_alignment) RowRange {
  int rows;
};

}  // namespace millrace
