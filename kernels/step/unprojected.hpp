// The state of a fused step between its kernels: a velocity before its correction, and the pressure that corrects it.
#pragma once

#include "kernels/step/projection.hpp"

namespace millrace {

/// Presents a finished velocity as an unprojected one whose pressure is zero, which a correction leaves exactly as it
/// is. Runs over one more row than there are, to take the low end of y along.
template <class T, int Dim>
struct Unproject {
  Layout layout;
  Components<T> velocity, unprojected;
  T* pressure;

  MILLRACE_HD void operator()(Int3 shifted) const {
    const Offset here = layout(shifted + along(1, -1));
    for_axes<Dim>([&](int c) { unprojected[c][here] = velocity[c][here]; });
    pressure[here] = 0;
  }
};

/// Which of two buffers holds the unprojected velocity. The tiled step swaps them with each stage, and a graph's
/// arguments cannot be swapped, so the kernels ask the clock.
struct BufferChoice {
  const Clock* clock;
  int stages_done;  ///< of the present step

  MILLRACE_HD int operator()() const { return (clock->swapped + (clock->idle != 0 ? 0 : stages_done)) % 2; }
};

template <class T, int Dim>
struct CorrectChosen {
  std::array<Correct<T, Dim>, 2> from_buffer;
  BufferChoice choice;

  MILLRACE_HD void operator()(Int3 at) const {
    if (choice() == 0) {
      from_buffer[0](at);
    } else {
      from_buffer[1](at);
    }
  }
};

/// The divergence as the tiled step leaves it: without the faces on each tile's low sides, which other blocks wrote.
template <class T>
struct PartialDivergence {
  static constexpr int tile_width = 32;

  const T* values;
  std::array<Components<T>, 2> buffers;
  BufferChoice choice;
  Int3 tile;  ///< powers of two; 0 along z in 2D

  /// The missing terms along a side of a tile are values[i] * weight, for the cells i of one row.
  struct Side {
    const T* values;  ///< null if the row is not on that side
    T weight;
  };

  MILLRACE_HD Side side(const Geometry<T>& geometry, int buffer, int c, Int3 row) const {
    if (tile[c] == 0 || (row[c] & (tile[c] - 1)) != 0) return {nullptr, 0};
    return {buffers[buffer][c] + geometry.layout(row) + geometry.to_low_face(c, row[c]),
            geometry.axes[c].inverse_width[row[c]]};
  }

  /// The missing term of a cell that starts a tile along x.
  MILLRACE_HD T west_term(const Geometry<T>& geometry, int buffer, Int3 at) const {
    return buffers[buffer][0][geometry.layout(at) + geometry.to_low_face(0, at[0])] *
           geometry.axes[0].inverse_width[at[0]];
  }
};

template <class T>
struct CompleteDivergence {
  Geometry<T> geometry;
  PartialDivergence<T> partial;
  T* result;

  MILLRACE_HD void operator()(Int3 at) const {
    T value = partial.values[geometry.layout(at)];
    const int buffer = partial.choice();
    if (at[0] % partial.tile_width == 0) value -= partial.west_term(geometry, buffer, at);
    for (int c = 1; c < 3; ++c) {
      const auto side = partial.side(geometry, buffer, c, {0, at[1], at[2]});
      if (side.values != nullptr) value -= side.values[at[0]] * side.weight;
    }
    result[geometry.layout(at)] = value;
  }
};

}  // namespace millrace
