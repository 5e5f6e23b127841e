// What the empty box's solver needs to serve among bodies.
//
// That solver lets fluid through the closed faces, and the correction does not, so the cells at a surface keep some
// divergence: the leak. The next stages take it back. The capacitance method first adds a dipole layer to each patch of
// those cells, just so strong that the patch's leak adds up to nothing.
#pragma once

#include "kernels/linear/krylov.hpp"

namespace millrace {

template <class T, int Dim>
struct MaskedDivergence {
  Geometry<T> geometry;
  const CellFlags* flags;
  Components<T> velocity;
  T* result;

  MILLRACE_HD void operator()(Int3 at) const {
    const Offset here = geometry.layout(at);
    const T outflow = divergence<Dim, T>(FaceVelocity<T>{velocity, geometry, at}, LocalSpacing<T>{geometry, at});
    result[here] = flags[here].if_set(CellFlags::active_bit, outflow);
  }
};

/// The leak is taken back over the time of a recent step's longest stage. A far shorter step, as on the way to a frame,
/// would need a spike of pressure to take it all.
struct NoteRecentStep {
  const Clock* clock;
  double* recent_dt;

  MILLRACE_HD void operator()() const {
    constexpr double memory = 0.8;
    *recent_dt = larger(clock->dt, memory * *recent_dt);
  }
};

template <class T>
struct SparseEntry {
  Offset index;
  T weight;
};

template <class T>
struct SparseRows {
  const int* first;  ///< of each row, and one more
  const SparseEntry<T>* entries;

  MILLRACE_HD T times(int row, const T* vector) const {
    T sum = 0;
    for (int i = first[row]; i < first[row + 1]; ++i) sum += entries[i].weight * vector[entries[i].index];
    return sum;
  }
};

/// Adds the dipoles to the right-hand side, and takes out the share of the old leak that later stages will see to.
template <class T, int Dim>
struct AddSurfaceSources {
  Geometry<T> geometry;
  const CellFlags* flags;
  const Int3* cells;
  SparseRows<T> of_dipoles;
  const T* dipoles;  ///< or null
  Components<T> old_velocity;
  const Clock* clock;
  const double* recent_dt;  ///< null outside a step
  double span;              ///< of the stage, over the longest
  T* result;

  MILLRACE_HD void operator()(Int3 number) const {
    const Int3 at = cells[number[0]];
    const Offset here = geometry.layout(at);
    T source = dipoles != nullptr ? of_dipoles.times(number[0], dipoles) : 0;
    if (recent_dt != nullptr && flags[here].is_active()) {
      source -= T(1 - span * clock->dt / *recent_dt) *
                divergence<Dim, T>(FaceVelocity<T>{old_velocity, geometry, at}, LocalSpacing<T>{geometry, at});
    }
    result[here] += source;
  }
};

/// What the empty box's correction would send through each patch's closed faces.
template <class T>
struct MeasurePatches {
  SparseRows<T> rows;
  const T* phi;
  T* leaks;

  MILLRACE_HD void operator()(Int3 number) const { leaks[number[0]] = rows.times(number[0], phi); }
};

/// A few columns of a matrix times their part of a vector, so that a small matrix gives work to many threads.
template <class T>
struct MultiplyColumns {
  static constexpr int columns = 16;

  const T* matrix;  ///< by columns
  const T* vector;
  int size;  ///< a multiple of `columns`
  T* parts;

  MILLRACE_HD void operator()(Int3 at) const {
    const int first = at[1] * columns;
    T sum = 0;
    for (int j = 0; j < columns; ++j) sum += matrix[Offset{first + j} * size + at[0]] * vector[first + j];
    parts[Offset{at[1]} * size + at[0]] = sum;
  }
};

template <class T>
struct SumParts {
  const T* parts;
  int count;
  int size;
  T* result;

  MILLRACE_HD void operator()(Int3 number) const {
    T sum = 0;
    for (int part = 0; part < count; ++part) sum += parts[Offset{part} * size + number[0]];
    result[number[0]] = sum;
  }
};

template <class T>
struct CopyField {
  Layout layout;
  const T* from;
  T* to;

  MILLRACE_HD void operator()(Int3 at) const { to[layout(at)] = from[layout(at)]; }
};

template <class T, int Dim>
struct FindFluidMean {
  Geometry<T> geometry;
  const CellFlags* flags;
  const T* phi;
  double inverse_volume;
  double* mean;

  using Value = Sum;

  MILLRACE_HD Value operator()(Int3 at) const {
    const Offset here = geometry.layout(at);
    return {flags[here].if_set(CellFlags::fluid_bit, phi[here]) * geometry.template cell_volume<Dim>(at)};
  }

  MILLRACE_HD void finish(const Value& total) const { *mean = total.value * inverse_volume; }
};

}  // namespace millrace
