// The dense pass of a short axis.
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

}  // namespace millrace
