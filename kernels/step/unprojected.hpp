// The state of a fused step between its kernels: a velocity before its correction, and the pressure that corrects it.
#pragma once

#include "kernels/step/projection.hpp"

namespace millrace {

// The longest rows of the fused step for small 2D grids, with two rows to a strip and with four.
constexpr int longest_narrow_strip = 256;
constexpr int longest_strip = 512;

/// Presents a finished velocity as an unprojected one whose pressure is zero, which a correction leaves exactly as it
/// is. Runs over one more row than there are, to take the low end of y along.
template <class T, int Dim>
struct Unproject {
  static constexpr bool gpu_only = true;

  Layout layout;
  Components<T> velocity, unprojected;
  T* pressure;

  MILLRACE_HD void operator()(Int3 shifted) const {
    const Int3 at = shifted + along(1, -1);
    const Offset here = layout(at);
    for_axes<Dim>([&](int c) {
      unprojected[c][here] = velocity[c][here];
      if (c != 1 && at[c] == 0) unprojected[c][here - layout.stride(c)] = velocity[c][here - layout.stride(c)];
    });
    pressure[here] = 0;
  }
};

/// Which of two buffers holds the unprojected velocity. The tiled step swaps them with each stage, and a graph's
/// arguments cannot be swapped, so the kernels ask the clock.
struct BufferChoice {
  const Clock* clock;  ///< null if each step starts from the first buffer
  int stages_done;     ///< of the present step

  MILLRACE_HD int operator()() const {
    return (clock == nullptr ? stages_done : clock->swapped + (clock->idle != 0 ? 0 : stages_done)) % 2;
  }
};

/// The velocity around one cell, corrected as it is read. It wraps round periodic axes, and so needs no ghosts but
/// those of the other faces, which hold finished values. Across ranks it reads halos, of the pressure two deep above.
template <class T, int Dim>
struct CorrectingVelocity {
  const Geometry<T>& geometry;
  const Components<T>& unprojected;
  const T* pressure;
  const double* shift;
  Int3 at;  ///< inside the box

  MILLRACE_HD T operator()(int c, Int3 offset = {}) const {
    const Offset here = geometry.layout(at);
    int to_velocity = 0;
    int across = 0;
    bool is_ghost = false;
    for_axes<Dim>([&](int d) {
      to_velocity += distance(d, offset[d], false);
      across += d == c ? 0 : distance(d, offset[d], true);
      is_ghost |= is_outside(d, offset[d]) && (d != c || offset[d] > 0);
    });
    // Beyond a pressure face the pressure is mirrored about zero. On any other, the gain is zero.
    const auto pressure_at = [&](int steps) {
      const T value = pressure[here + (across + distance(c, steps, true))];
      return is_outside(c, steps) ? -value : value;
    };
    const T stored = unprojected[c][here + to_velocity];
    const T value = corrected(stored + T(shift[c]), geometry.axes[c].gain[at[c] + offset[c]], pressure_at(offset[c]),
                              pressure_at(offset[c] + 1));
    return is_ghost ? stored : value;
  }

  MILLRACE_HD bool is_beyond(int d, int steps) const {
    return steps < 0 ? at[d] + steps < 0 : steps > 0 && at[d] + steps >= geometry.layout.cells[d];
  }
  MILLRACE_HD bool is_outside(int d, int steps) const { return is_beyond(d, steps) && !geometry.axes[d].periodic; }

  /// In memory, to the cell that many steps along d.
  MILLRACE_HD int distance(int d, int steps, bool stays_inside) const {
    const int n = geometry.layout.cells[d];
    const int to_end = (steps < 0 ? 0 : n - 1) - at[d];
    const int unwrapped = stays_inside && !geometry.axes[d].periodic ? to_end : steps;
    const int beyond = geometry.axes[d].wraps ? steps + (steps < 0 ? n : -n) : unwrapped;
    return (is_beyond(d, steps) ? beyond : steps) * static_cast<int>(geometry.layout.stride(d));
  }
};

/// A stage's velocity and its result, as a fused step holds them.
template <class T, int Dim>
struct FusedVelocities {
  static constexpr bool gpu_only = true;

  std::array<Components<T>, 2> buffers;
  BufferChoice choice;
  const T* pressure;
  const double* shift;  ///< that holds the flow rate, and is still to be added

  MILLRACE_HD const Components<T>& unprojected() const { return buffers[choice()]; }
  MILLRACE_HD const Components<T>& result() const { return buffers[1 - choice()]; }
  MILLRACE_HD CorrectingVelocity<T, Dim> around(const Geometry<T>& geometry, Int3 at) const {
    return {geometry, unprojected(), pressure, shift, at};
  }
};

/// Writes the ordinary velocity, with the low faces of the box. `velocity` may be the unprojected one itself.
template <class T, int Dim>
struct StoreCorrected {
  static constexpr bool gpu_only = true;

  Geometry<T> geometry;
  FusedVelocities<T, Dim> from;
  Components<T> velocity;

  MILLRACE_HD void operator()(Int3 at) const {
    const Offset here = geometry.layout(at);
    const auto u = from.around(geometry, at);
    std::array<T, Dim> result;
    for_axes<Dim>([&](int c) { result[c] = u(c); });
    for_axes<Dim>([&](int c) {
      if (u.is_outside(c, -1)) velocity[c][here - geometry.layout.stride(c)] = u(c, along(c, -1));
      velocity[c][here] = result[c];
    });
  }
};

/// Returns the largest difference from an ordinary velocity.
template <class T, int Dim>
struct ChangeSince {
  static constexpr bool gpu_only = true;

  Geometry<T> geometry;
  FusedVelocities<T, Dim> now;
  Components<T> before;

  MILLRACE_HD MaxNorm operator()(Int3 at) const {
    const auto u = now.around(geometry, at);
    MaxNorm change = 0;
    for_axes<Dim>([&](int c) { change = larger(change, to_max_norm(u(c) - before[c][geometry.layout(at)])); });
    return change;
  }
};

/// The divergence as the tiled step leaves it: without the faces on each tile's low sides, which other blocks wrote.
template <class T>
struct PartialDivergence {
  static constexpr int tile_width = 32;

  const T* values;
  std::array<Components<T>, 2> buffers;
  BufferChoice choice;
  Int3 tile;  ///< even along y; along z in 2D 0

  /// The missing terms along a side of a tile are values[i] * weight, for the cells i of one row.
  struct Side {
    const T* values;  ///< null if the row is not on that side
    T weight;
  };

  MILLRACE_HD Side side(const Geometry<T>& geometry, int buffer, int c, Int3 row) const {
    const int first = c == geometry.layout.divided_axis ? geometry.layout.first_layer : 0;
    if (tile[c] == 0 || static_cast<unsigned>(row[c] - first) % tile[c] != 0) return {nullptr, 0};
    return {buffers[buffer][c] + geometry.layout(row) + geometry.to_low_face(c, row[c]),
            geometry.axes[c].inverse_width[row[c]]};
  }

  /// The missing term of a cell that starts a tile along x.
  MILLRACE_HD T west_term(const Geometry<T>& geometry, int buffer, Int3 at) const {
    return buffers[buffer][0][geometry.layout(at) + geometry.to_low_face(0, at[0])] *
           geometry.axes[0].inverse_width[at[0]];
  }

  MILLRACE_HD T completed(const Geometry<T>& geometry, Int3 at, T value) const {
    const int buffer = choice();
    if (at[0] % tile_width == 0) value -= west_term(geometry, buffer, at);
    for (int c = 1; c < 3; ++c) {
      const Side low = side(geometry, buffer, c, {0, at[1], at[2]});
      if (low.values != nullptr) value -= low.values[at[0]] * low.weight;
    }
    return value;
  }
};

/// Finds the partial divergence again, in a cell whose faces have changed since the marching kernel.
template <class T, int Dim>
struct DivergenceAnew {
  Geometry<T> geometry;
  PartialDivergence<T> partial;
  T* result;

  MILLRACE_HD void operator()(Int3 at) const {
    const FaceVelocity<T> u{partial.buffers[partial.choice()], geometry, at};
    result[geometry.layout(at)] =
        divergence<Dim, T>(u, LocalSpacing<T>{geometry, at}) - partial.completed(geometry, at, 0);
  }
};

template <class T>
struct CompleteDivergence {
  Geometry<T> geometry;
  PartialDivergence<T> partial;
  T* result;

  MILLRACE_HD void operator()(Int3 at) const {
    result[geometry.layout(at)] = partial.completed(geometry, at, partial.values[geometry.layout(at)]);
  }
};

}  // namespace millrace
