// Ghost cells. Each one follows from a value that is no ghost, so a single pass fills faces, edges and corners.
#pragma once

#include "kernels/grid/faces.hpp"
#include "kernels/grid/geometry.hpp"

namespace millrace {

/// Tangential components are mirrored so that the mean across the face is the prescribed value, or else copied.
template <class T, int Dim>
struct FillVelocityGhosts {
  Shell<Dim> shell;
  Layout layout;
  Components<T> velocity;
  Components<T> prescribed;  ///< over the shell

  MILLRACE_HD void operator()(Int3 number) const {
    fill(shell.point(number[0]), velocity, [&](int c, Int3 at) { return velocity[c][layout(at)]; });
  }

  /// `read(c, at)` gives a value that is no ghost.
  template <class Read>
  MILLRACE_HD void fill(const FacePoint& point, const Components<T>& target, const Read& read) const {
    if (shell.on_rim(point, point.axis()) || shell.is_cut[point.face]) return;  // a later face or another rank has it
    std::array<T, Dim> value;
    std::array<bool, Dim> ghost{};
    for_axes<Dim>([&](int c) {
      Int3 source = point.at;
      for_axes<Dim>([&](int d) {
        const bool on_box = d == c && source[d] < 0 && shell.kinds[face_of(d, false)] != FaceKind::periodic;
        if (on_box || !shell.is_ghost(d, source[d])) return;
        source[d] = shell.source(d, source[d]);
        ghost[c] = true;
      });
      value[c] = read(c, source);
      for_axes<Dim>([&](int d) {
        const int face = face_of(d, point.at[d] >= 0);
        if (d == c || !shell.is_ghost(d, point.at[d])) return;
        const int on_face = shell.number(face, source);
        if (is_prescribed(shell.kind(face, c, on_face))) value[c] = 2 * prescribed[c][on_face] - value[c];
      });
    });
    for_axes<Dim>([&](int c) {
      if (ghost[c]) target[c][layout(point.at)] = value[c];
    });
  }
};

/// The pressure is zero on a pressure face (its given value acts through the face's tendency), and has no normal
/// gradient on the others.
template <class T, int Dim>
struct FillPressureGhosts {
  Shell<Dim> shell;
  Layout layout;
  T* pressure;

  MILLRACE_HD void operator()(Int3 number) const {
    const FacePoint point = shell.point(number[0]);
    if (shell.on_rim(point) || shell.is_cut[point.face]) return;
    Int3 source = point.at;
    for_axes<Dim>([&](int d) {
      if (d == point.axis()) source[d] = shell.source(d, source[d]);
    });
    const T value = pressure[layout(source)];
    pressure[layout(point.at)] = shell.kinds[point.face] == FaceKind::pressure ? -value : value;
  }
};

}  // namespace millrace
