// How fields lie in memory, and the grid's spacing as kernels see it.
//
// Velocity component c of a cell sits on the cell's high face along axis c. Every array has one layer of ghost cells,
// so indices run from -1 to n; along its own axis, a component's entries -1 and n - 1 lie on the box.
//
// Ranks divide the last axis. Indices stay those of the whole grid, but a rank's arrays hold only its own layers, and
// two more to either side: its halos, or the ghosts of the box.
#pragma once

#include "kernels/portable.hpp"

namespace millrace {

/// Shared by all fields of a run. A field's pointer addresses cell (0, 0, 0), and each row starts on a cache line.
struct Layout {
  Int3 cells;        ///< of the whole grid
  int divided_axis;  ///< or -1
  int first_layer;   ///< this rank's share of that axis
  int layers;
  Offset row;
  Offset plane;
  Offset origin;  ///< from the start of the allocation to cell (0, 0, 0)
  Offset size;    ///< of the allocation

  MILLRACE_HD Offset operator()(Int3 at) const { return at[0] + row * at[1] + plane * at[2]; }
  MILLRACE_HD Offset stride(int axis) const { return (*this)(along(axis)); }

  MILLRACE_HD bool is_divided() const { return divided_axis >= 0; }
  /// This rank's cells.
  MILLRACE_HD Block own() const {
    return {along(divided_axis, first_layer),
            cells + along(divided_axis, is_divided() ? layers - cells[divided_axis] : 0)};
  }
  /// The ranks at the ends also own what lies beyond them.
  bool owns(Int3 at) const {
    if (!is_divided()) return true;
    const int layer = larger(0, smaller(at[divided_axis], cells[divided_axis] - 1));
    return layer >= first_layer && layer < first_layer + layers;
  }
};

/// One more index along each axis than the rank has cells.
template <int Dim>
Block with_low_faces(const Layout& layout) {
  return {layout.own().first, layout.own().extent + Int3{1, 1, Dim == 3 ? 1 : 0}};
}

template <class T>
using Components = std::array<T*, 3>;

/// One axis, as tables over the indices -1 to n. Face i lies between cells i and i + 1.
template <class T>
struct AxisTables {
  const T* inverse_width;  ///< of cell i
  const T* inverse_gap;    ///< between the centres on either side of face i
  const T* skew;           ///< (width i - width i + 1) / their sum
  const T* gain;           ///< inverse_gap, or 0 where the pressure does not move the face
  const T* cell_length;    ///< width of cell i; 0 outside the box
  const T* face_length;    ///< the part of face i's gap that lies inside the box
  const double* centre;    ///< coordinate of cell i; ghosts sit on the box
  const double* face;      ///< coordinate of face i
  int end_face;            ///< n - 1; on a periodic axis, an index that never occurs
  bool periodic;
  bool wraps;  ///< it is periodic, and this rank has all of it
};

template <class T>
struct Geometry {
  Layout layout;
  std::array<AxisTables<T>, 3> axes;

  /// Whether component c of this cell obeys the momentum equation, rather than a boundary condition.
  MILLRACE_HD bool is_interior_face(int c, Int3 at) const { return at[c] != axes[c].end_face; }

  /// From a cell's entry of component c to the entry of its low face, without using a periodic ghost.
  MILLRACE_HD Offset to_low_face(int c, int index) const {
    return layout.stride(c) * (index == 0 && axes[c].wraps ? layout.cells[c] - 1 : -1);
  }

  template <int Dim>
  MILLRACE_HD T cell_volume(Int3 at) const {
    T product = 1;
    for_axes<Dim>([&](int d) { product *= axes[d].cell_length[at[d]]; });
    return product;
  }

  /// Around component c of this cell, within the box.
  template <int Dim>
  MILLRACE_HD T face_volume(int c, Int3 at) const {
    T product = 1;
    for_axes<Dim>([&](int d) { product *= (d == c ? axes[d].face_length : axes[d].cell_length)[at[d]]; });
    return product;
  }

  /// Where component c of this cell sits.
  template <int Dim>
  MILLRACE_HD std::array<double, 3> position(int c, Int3 at) const {
    std::array<double, 3> point{};
    for_axes<Dim>([&](int d) { point[d] = d == c ? axes[d].face[at[d]] : axes[d].centre[at[d]]; });
    return point;
  }
};

template <class T>
MILLRACE_HD T twice_mean(T skew, T here, T next) {
  return here + next + skew * (here - next);
}

/// The spacing around one cell. Stencils take any type with these three functions.
template <class T>
struct LocalSpacing {
  const Geometry<T>& geometry;
  Int3 at;

  MILLRACE_HD T inverse_width(int d, int shift = 0) const { return geometry.axes[d].inverse_width[at[d] + shift]; }
  MILLRACE_HD T inverse_gap(int d, int shift = 0) const { return geometry.axes[d].inverse_gap[at[d] + shift]; }
  /// Twice the width-weighted mean of the values in this cell and the next along d.
  MILLRACE_HD T twice_at_face(int d, T here, T next) const {
    return twice_mean(geometry.axes[d].skew[at[d]], here, next);
  }
};

/// The velocity around one cell. Stencils take any type with this call.
template <class T>
struct LocalVelocity {
  const Components<T>& field;
  const Layout& layout;
  Offset here;

  MILLRACE_HD T operator()(int c, Int3 shift = {}) const { return field[c][here + layout(shift)]; }
};

/// A stage's velocity and its result, as the general step holds them. FusedVelocities has the same functions.
template <class T>
struct StoredVelocities {
  static constexpr bool gpu_only = false;

  Components<T> velocity, predicted;

  MILLRACE_HD LocalVelocity<T> around(const Geometry<T>& geometry, Int3 at) const {
    return {velocity, geometry.layout, geometry.layout(at)};
  }
  MILLRACE_HD const Components<T>& result() const { return predicted; }
};

}  // namespace millrace
