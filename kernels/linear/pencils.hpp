// Between a rank's layers and the buffer in which they are sorted by the rank that will solve along them.
#pragma once

#include "kernels/grid/geometry.hpp"

namespace millrace {

/// For one index along the axis before the last.
struct PencilPlace {
  Offset start;  ///< in the buffer, of this rank's first layer
  Offset pitch;  ///< between layers there
};

template <class T, bool Packs>
struct SortByRank {
  Layout layout;
  const PencilPlace* places;
  T* field;
  T* buffer;

  MILLRACE_HD void operator()(Int3 at) const {
    const bool is_flat = layout.divided_axis == 1;
    const PencilPlace place = places[is_flat ? at[0] : at[1]];
    T& sorted =
        buffer[place.start + ((is_flat ? at[1] : at[2]) - layout.first_layer) * place.pitch + (is_flat ? 0 : at[0])];
    if constexpr (Packs) {
      sorted = field[layout(at)];
    } else {
      field[layout(at)] = sorted;
    }
  }
};

}  // namespace millrace
