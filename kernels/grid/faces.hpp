// The six faces of the box: their kinds, and one numbering of all the points on them.
#pragma once

#include "kernels/grid/geometry.hpp"

namespace millrace {

enum class FaceKind : std::uint8_t { periodic, wall, slip, inflow, outflow, pressure };

/// Faces are numbered x_min, x_max, y_min, y_max, z_min, z_max.
constexpr int face_count = 6;
MILLRACE_HD constexpr int face_of(int axis, bool high) { return 2 * axis + static_cast<int>(high); }
MILLRACE_HD constexpr int axis_of(int face) { return face / 2; }
MILLRACE_HD constexpr bool is_high(int face) { return face % 2 == 1; }

/// Whether fluid crosses the face, other than into its periodic twin.
MILLRACE_HD constexpr bool is_open(FaceKind kind) { return kind >= FaceKind::inflow; }

/// Whether the velocity on the face is given. Elsewhere its tangential part has no normal gradient.
MILLRACE_HD constexpr bool is_prescribed(FaceKind kind) { return kind == FaceKind::wall || kind == FaceKind::inflow; }

struct FacePoint {
  int face;
  Int3 at;  ///< a ghost cell

  MILLRACE_HD int axis() const { return axis_of(face); }
  /// The entry of the normal component that lies on the box.
  MILLRACE_HD Int3 on_box() const { return at + along(axis(), is_high(face) ? -1 : 0); }
  MILLRACE_HD Int3 inward() const { return along(axis(), is_high(face) ? -1 : 1); }
};

/// Numbers the ghost cells face by face. Each face includes its rim, so edges and corners appear more than once.
/// It surrounds this rank's cells. Where another rank's follow, the face is a cut, and counts as periodic.
template <int Dim>
struct Shell {
  Int3 cells;  ///< of the whole grid
  Block own;
  std::array<FaceKind, face_count> kinds;
  std::array<bool, face_count> is_cut{};
  std::array<int, face_count + 1> first{};
  // With patches: the part of the box that rules each component at each point, and each part's kind.
  const std::uint16_t* parts = nullptr;
  const FaceKind* part_kinds = nullptr;

  Shell(const Layout& layout, std::array<FaceKind, face_count> face_kinds)
      : cells(layout.cells), own(layout.own()), kinds(face_kinds) {
    for (int face = 0; face < face_count; ++face) {
      const int rows = Dim == 3 ? own.extent[slow_axis(face)] + 2 : 1;
      first[face + 1] = first[face] + (face < 2 * Dim ? (own.extent[fast_axis(face)] + 2) * rows : 0);
      const bool is_inside =
          is_high(face) ? layout.first_layer + layout.layers < cells[axis_of(face)] : layout.first_layer > 0;
      is_cut[face] = axis_of(face) == layout.divided_axis && (is_inside || kinds[face] == FaceKind::periodic);
      if (is_cut[face]) kinds[face] = FaceKind::periodic;
    }
  }

  MILLRACE_HD static int fast_axis(int face) { return axis_of(face) == 0 ? 1 : 0; }
  MILLRACE_HD static int slow_axis(int face) { return axis_of(face) == 2 ? 1 : 2; }
  MILLRACE_HD int size() const { return first[face_count]; }
  MILLRACE_HD int part(int face, int c, int point) const {
    return parts != nullptr ? parts[Offset{c} * size() + point] : face;
  }
  MILLRACE_HD FaceKind kind(int face, int c, int point) const {
    return parts != nullptr && !is_cut[face] ? part_kinds[part(face, c, point)] : kinds[face];
  }
  /// For the velocity across the face.
  MILLRACE_HD FaceKind kind(int face, int point) const { return kind(face, axis_of(face), point); }
  MILLRACE_HD bool is_ghost(int axis, int index) const {
    return index < start(axis) || index >= start(axis) + own.extent[axis];
  }
  /// Only the last axis is ever divided.
  MILLRACE_HD int start(int axis) const { return axis == Dim - 1 ? own.first[Dim - 1] : 0; }

  MILLRACE_HD int number(int face, Int3 at) const {
    at[Dim - 1] -= start(Dim - 1);
    const int fast = axis_of(face) == 0 ? at[1] : at[0];
    const int slow = axis_of(face) == 2 ? at[1] : at[2];
    return first[face] + fast + 1 + (Dim == 3 ? (own.extent[fast_axis(face)] + 2) * (slow + 1) : 0);
  }

  MILLRACE_HD FacePoint point(int number) const {
    int face = 0;
    for (int f = 1; f < 2 * Dim; ++f) face += static_cast<int>(number >= first[f]);
    const int local = number - first[face];
    const int width = own.extent[fast_axis(face)] + 2;
    const Int3 across =
        along(Dim - 1, start(Dim - 1)) + along(axis_of(face), is_high(face) ? own.extent[axis_of(face)] : -1);
    if (Dim == 2) return {face, across + along(fast_axis(face), local - 1)};
    return {face, across + along(fast_axis(face), local % width - 1) + along(slow_axis(face), local / width - 1)};
  }

  /// Whether the point is on the rim of its face, judging by the axes from `first_axis` up.
  MILLRACE_HD bool on_rim(const FacePoint& point, int first_axis = 0) const {
    bool rim = false;
    for_axes<Dim>([&](int d) { rim |= d >= first_axis && d != point.axis() && is_ghost(d, point.at[d]); });
    return rim;
  }

  /// The cell inside the box that a ghost index copies: its periodic image, or its mirror image.
  MILLRACE_HD int source(int axis, int index) const {
    return (index < 0) == (kinds[face_of(axis, index >= 0)] == FaceKind::periodic) ? cells[axis] - 1 : 0;
  }
};

}  // namespace millrace
