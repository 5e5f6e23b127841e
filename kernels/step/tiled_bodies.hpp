// Bodies in the tiled step, whose marching kernel knows nothing of them. These kernels mend its work over lists.
//
// The tiles keep the scheme's base form. There, an open face holds u* of incremental.hpp plus the gradient of the
// PressureGuess, and the solve gives phi plus that guess. So only the points at a surface need the held pressure.
// After the solve a closed face gets what the next correction will take from it, and is then its wall's to rounding.
#pragma once

#include "kernels/step/surface.hpp"
#include "kernels/step/unprojected.hpp"
#include "kernels/terms/fused_walls.hpp"

namespace millrace {

/// What the correction takes from component c at that point, without ghosts. Beyond a pressure face `pressure(offset)`
/// is mirrored about zero, and any other face of the box has no gain.
template <class T, class Pressure>
MILLRACE_HD T face_gradient(const Geometry<T>& geometry, int c, Int3 at, const Pressure& pressure) {
  const AxisTables<T>& axis = geometry.axes[c];
  const int n = geometry.layout.cells[c];
  const auto in_cell = [&](int index) {
    const bool is_beyond = (index < 0 || index >= n) && axis.periodic == axis.wraps;  // else it is in a halo
    const int end = (index < 0) == axis.periodic ? n - 1 : 0;
    const T value = pressure(geometry.layout(at + along(c, (is_beyond ? end : index) - at[c])));
    return is_beyond && !axis.periodic ? -value : value;
  };
  return axis.gain[at[c]] * (in_cell(at[c] + 1) - in_cell(at[c]));
}

/// The share of a change to the first stage's result that the base must get, so that wray::starting_value() holds.
constexpr double base_share = wray::base_weight / wray::weight(0);

/// What all these kernels know of a stage.
template <class T, int Dim>
struct TiledStage {
  Geometry<T> geometry;
  const CellFlags* flags;
  FusedWalls<T> walls;
  FusedVelocities<T, Dim> velocities;
  Components<T> base;
  PressureGuess<T> guess;
  int number;
  /// For each surface point. Of a fluid one, the step's pull so far that the base lacks. Of a solid one, its velocity
  /// as the step began.
  T* notes;
};

/// Over the surface points.
template <class T, int Dim>
struct ImposeTiledWalls {
  static constexpr bool gpu_only = true;

  TiledStage<T, Dim> stage;

  MILLRACE_HD void operator()(Int3 number) const {
    const SurfaceFace face = stage.walls.faces[number[0]];
    const int c = face.point.c;
    const Int3 at = face.point.at;
    const Int3 inward = along(c, at[c] < 0 ? 1 : 0);
    const auto around = stage.velocities.around(stage.geometry, at + inward);
    const auto u = [&](int d, Int3 shift = {}) { return around(d, shift + along(c, -inward[c])); };
    T& result = stage.velocities.result()[c][stage.geometry.layout(at)];
    T& note = stage.notes[number[0]];

    const T guessed = face.is_fluid() ? face_gradient(stage.geometry, c, at, stage.guess) : 0;
    const T predicted = result + (stage.number == 0 ? 0 : note) - guessed;
    const T imposed = face.aperture > 0
                          ? stage.walls.weigh(face, predicted, u(c))
                          : stage.walls.impose(face, predicted, u, stage.number, T(stage.guess.clock->dt));
    stage.walls.template note_forces<Dim>(stage.geometry, face, imposed, u, stage.number);
    result = imposed + guessed;
    const T pull = imposed - predicted;
    if (stage.number == 0) note = face.is_fluid() ? T(1 - base_share) * pull : u(c);
    if (stage.number == 0 && face.is_fluid()) stage.base[c][stage.geometry.layout(at)] += T(base_share) * pull;
    if (stage.number == 1 && face.is_fluid()) note += pull;
  }
};

/// A cell without a pressure. A rank has fewer than 2^32 of all kinds.
struct SolidCell {
  unsigned here;         ///< from the start of the allocation
  unsigned inner_faces;  ///< a bit for each component whose high face is no surface point
};

/// Over those cells.
template <class T, int Dim>
struct ClearSolid {
  static constexpr bool gpu_only = true;

  const SolidCell* cells;
  Offset origin;
  FusedVelocities<T, Dim> velocities;
  Components<T> base;  ///< null after the first stage
  T* divergence;

  MILLRACE_HD void operator()(Int3 number) const {
    const SolidCell cell = cells[number[0]];
    const Offset here = cell.here - origin;
    divergence[here] = 0;
    for_axes<Dim>([&](int c) {
      if ((cell.inner_faces >> c & 1) == 0) return;
      velocities.result()[c][here] = 0;
      if (base[c] != nullptr) base[c][here] = 0;
    });
  }
};

/// Over the cells that have a surface point, or a port that was balanced.
template <class T, int Dim>
struct MendDivergence {
  static constexpr bool gpu_only = true;

  TiledStage<T, Dim> stage;
  const Int3* cells;
  PartialDivergence<T> partial;
  const double* recent_dt;
  T* result;

  MILLRACE_HD void operator()(Int3 number) const {
    const Geometry<T>& geometry = stage.geometry;
    const Int3 at = cells[number[0]];
    const CellFlags open = stage.flags[geometry.layout(at)];
    const LocalSpacing<T> spacing{geometry, at};
    const auto guessed_on_closed = [&](int c, Int3 shift = {}) {
      return open.has(face_of(c, shift[c] == 0)) ? 0 : face_gradient(geometry, c, at + shift, stage.guess);
    };
    T value = divergence<Dim, T>(guessed_on_closed, spacing);
    if (open.is_active())
      value += divergence<Dim, T>(FaceVelocity<T>{stage.velocities.result(), geometry, at}, spacing);
    if (open.is_active() && !open.is_clear<Dim>()) {
      value -= T(kept_leak(stage.number, stage.guess.clock->dt, *recent_dt)) *
               divergence<Dim, T>(stage.velocities.around(geometry, at), spacing);
    }
    result[geometry.layout(at)] = value - partial.completed(geometry, at, 0);
  }
};

/// After the solve, over the surface points.
template <class T, int Dim>
struct CloseFaces {
  static constexpr bool gpu_only = true;

  TiledStage<T, Dim> stage;
  const T* solved;

  MILLRACE_HD void operator()(Int3 number) const {
    const SurfaceFace face = stage.walls.faces[number[0]];
    if (face.is_fluid()) return;
    const int c = face.point.c;
    const Offset here = stage.geometry.layout(face.point.at);
    const auto cleared = [&](Offset cell) { return stage.flags[cell].is_active() ? solved[cell] : 0; };
    const T result = stage.velocities.result()[c][here] += face_gradient(stage.geometry, c, face.point.at, cleared);
    const T start = stage.notes[number[0]];
    if (stage.number == 0) stage.base[c][here] = start + T(base_share) * (result - start);
  }
};

template <class T>
struct ClearSolidPressure {
  static constexpr bool gpu_only = true;

  const SolidCell* cells;
  Offset origin;
  T* solved;

  MILLRACE_HD void operator()(Int3 number) const { solved[cells[number[0]].here - origin] = 0; }
};

/// The held pressure that a stage leaves. The stages find it for the cells of MendDivergence alone, and the rest
/// follows, to the same bits, as the step is left.
template <class T>
struct HoldPressure {
  static constexpr bool gpu_only = true;

  Layout layout;
  const Int3* cells;  ///< null for all
  const CellFlags* flags;
  const T* solved;
  const T* before;  ///< null in the first stage
  const double* dt;
  double span;
  T* held;

  MILLRACE_HD void operator()(Int3 at) const {
    const Offset here = layout(cells != nullptr ? cells[at[0]] : at);
    if (cells == nullptr || flags[here].is_active()) hold(here);
  }

  MILLRACE_HD void hold(Offset here) const {
    held[here] = (solved[here] - (before != nullptr ? before[here] : 0)) / T(span * *dt);
  }
};

}  // namespace millrace
