// A stage's velocity as moving bodies read and change it, in the general step and in the tiles.
//
// kernels/step/tiled_bodies.hpp says what the tiles hold. Their later stages start from the base again, so that must
// get each change too. It takes a part of the first stage's only in the second, which finds the rate of change from it.
#pragma once

#include "kernels/motion/window.hpp"
#include "kernels/step/tiled_bodies.hpp"

namespace millrace {

/// The components are in the case's order.
template <class T, int Dim>
struct StageFaces {
  std::array<Components<T>, 2> buffers;
  BufferChoice choice;

  // In the tiles; else null.
  const T* correcting_pressure;
  PressureGuess<T> guess;
  Components<T> base;
  T* notes;  ///< what the base lacks, for each face of each column

  /// The velocity as the stage starts, and u*.
  MILLRACE_HD std::array<T, 2> read(const CaseGrid<T>& grid, int c, Int3 at) const {
    const Offset here = grid(at);
    const T before = buffers[choice()][c][here];
    const T result = buffers[1 - choice()][c][here];
    if (!is_device_code() || correcting_pressure == nullptr) return {before, result};
    const Offset next = here + grid.to_next(c, at);
    const T gain = grid.axes[c].gain[at[c]];
    return {corrected(before, gain, correcting_pressure[here], correcting_pressure[next]),
            result - gain * (guess(next) - guess(here))};
  }

  /// To the cell's high faces, but for those that get zero, which may be another body's. All loads come first.
  template <class NoteOf>
  MILLRACE_HD void add(const CaseGrid<T>& grid, Int3 at, const std::array<T, Dim>& changes,
                       const NoteOf& note_of_face) const {
    const Offset here = grid(at);
    const Components<T>& result = buffers[1 - choice()];
    const bool has_base = is_device_code() && notes != nullptr && choice.stages_done != wray::stages - 1;
    std::array<T, Dim> results, bases;
    for_axes<Dim>([&](int c) {
      results[c] = changes[c] != 0 ? result[c][here] : 0;
      bases[c] = changes[c] != 0 && has_base ? base[c][here] : 0;
    });
    for_axes<Dim>([&](int c) {
      if (changes[c] == 0) return;
      result[c][here] = results[c] + changes[c];
      if (!has_base) return;
      base[c][here] = bases[c] + (choice.stages_done == 0 ? T(base_share) * changes[c] : changes[c]);
      notes[note_of_face(c)] = choice.stages_done == 0 ? T(1 - base_share) * changes[c] : 0;
    });
  }
};

template <class T, int Dim>
MILLRACE_HD Offset note_of(const Windows<T, Dim>& windows, int column, int step, int c) {
  return Offset{step * Dim + c} * windows.column_count() + column;
}

/// In the second stage, while the windows are still the first's. It leaves the notes as zeros.
template <class T, int Dim>
struct AddNotes {
  static constexpr bool gpu_only = true;

  Windows<T, Dim> windows;
  StageFaces<T, Dim> faces;

  MILLRACE_HD void operator()(Int3 column) const {
    windows.run_along(column[0], [&](Int3 at, int step) {
      const auto note = [&](int c) { return note_of(windows, column[0], step, c); };
      std::array<T, Dim> changes;
      for_axes<Dim>([&](int c) { changes[c] = faces.notes[note(c)]; });
      faces.add(windows.grid, at, changes, note);
    });
  }
};

/// The tiles find the held pressure only where a stage needs it. Just after they were entered, it is there already.
template <class T, int Dim>
struct HoldInWindows {
  static constexpr bool gpu_only = true;

  Windows<T, Dim> windows;
  HoldPressure<T> pressure;
  const Clock* clock;  ///< null after the first stage

  MILLRACE_HD void operator()(Int3 column) const {
    if (clock != nullptr && clock->entered_at == clock->state.step) return;
    windows.run_along(column[0], [&](Int3 at, int /*step*/) { pressure.hold(windows.grid(at)); });
  }
};

template <class T, int Dim>
struct RedoWindowDivergence {
  static constexpr bool gpu_only = true;

  Windows<T, Dim> windows;
  DivergenceAnew<T, Dim> anew;

  MILLRACE_HD void operator()(Int3 column) const {
    windows.run_along(column[0], [&](Int3 at, int /*step*/) { anew(windows.grid.to_solver(at)); });
  }
};

}  // namespace millrace
