// The parts of dense passes that need no library.
#pragma once

#include "kernels/grid/geometry.hpp"

namespace millrace {

/// `matrix` is stored by columns, `pitch` apart.
template <class T>
struct MultiplyAlong {
  Layout layout;
  int axis;
  const T* matrix;
  int pitch;
  const T* from;
  T* to;

  MILLRACE_HD void operator()(Int3 at) const {
    const int row = axis == 0 ? at[0] : at[1];
    const Offset stride = layout.stride(axis);
    const T* line = from + layout(at) - row * stride;
    T sum = 0;
    for (int i = 0; i < layout.cells[axis]; ++i) sum += matrix[row + i * pitch] * line[i * stride];
    to[layout(at)] = sum;
  }
};

/// Over the lower half of an axis: replaces a cell and its mirror image by their sum and their difference.
template <class T, int Axis>
struct FoldAlong {
  Layout layout;
  T* field;

  MILLRACE_HD void operator()(Int3 at) const {
    const Offset mirror = layout(at + along(Axis, layout.cells[Axis] - 1 - 2 * at[Axis]));
    const T low = field[layout(at)];
    const T high = field[mirror];
    field[layout(at)] = low + high;
    field[mirror] = low - high;
  }
};

}  // namespace millrace
