// Ghost cells. Each one follows from a value that is no ghost, so a single pass fills faces, edges and corners.
#pragma once

#include "kernels/step/pressure_faces.hpp"

namespace millrace {

/// Tangential components are mirrored so that the mean across the face is the prescribed value, or else copied.
/// Where fluid flows back in through a pressure face, they are set so that it brings the stream's velocity.
template <class T, int Dim>
struct FillVelocityGhosts {
  Shell<Dim> shell;
  Layout layout;
  Components<T> velocity;
  Components<T> prescribed;                 ///< over the shell
  const Backflow* backflow;                 ///< for each face; null without pressure faces
  std::array<T, face_count> viscous_speed;  ///< 2 nu / the width of the cells beside each face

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
        if (backflow == nullptr || shell.kinds[face] != FaceKind::pressure) return;
        Int3 across = source;
        for_axes<Dim>([&](int e) { across[e] = e == d && !is_high(face) ? -1 : larger(across[e], 0); });
        value[c] = entering(face, c, is_high(face) ? -read(d, across) : read(d, across), value[c]);
      });
    });
    for_axes<Dim>([&](int c) {
      if (ghost[c]) target[c][layout(point.at)] = value[c];
    });
  }

  /// The ghost acts through advection and viscosity. Together they give the flux of upwinding, which vanishes with the
  /// inward speed.
  MILLRACE_HD T entering(int face, int c, T speed, T inside) const {
    const T excess = speed - T(backflow[face].driven_speed);
    if (!(excess > 0)) return inside;
    const T weight = T(backflow[face].share) * excess / (speed + viscous_speed[face]);
    return inside + 2 * weight * (T(backflow[face].stream[c]) - inside);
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
