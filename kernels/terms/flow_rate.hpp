// Holds the mean velocity along periodic axes, by a uniform acceleration.
//
// That acceleration is a mean pressure gradient, so it is found as the pressure is: a stage's result is shifted by
// whatever gives it the wanted mean once it is projected. Among bodies the projection of a unit shift along axis j is
// m (e_j - G q_j), and `response` holds its mean.
#pragma once

#include "kernels/diagnostics/history.hpp"
#include "kernels/grid/cell_flags.hpp"
#include "kernels/step/unprojected.hpp"

namespace millrace {

using Triple = std::array<double, 3>;

struct MeanPressureGradient {
  Triple acceleration;
  Triple shift;
  Triple mean;
  std::array<Triple, 3> response;
};

/// Of component c.
template <class T, int Dim, bool HasBodies>
struct MeasureMean {
  Geometry<T> geometry;
  int c;
  const T* predicted;
  const CellFlags* flags;  ///< this and the next are null without bodies
  const T* phi;
  double volume;
  double* mean;

  using Value = Sum;

  MILLRACE_HD Value operator()(Int3 at) const {
    const Offset here = geometry.layout(at);
    T u = predicted[here];
    if (HasBodies) {
      u = corrected(u, geometry.axes[c].gain[at[c]], phi[here], phi[here + geometry.layout.stride(c)]);
      u = flags[here].high(c) ? u : 0;
    }
    return {double{u} * geometry.template face_volume<Dim>(c, at)};
  }

  MILLRACE_HD void finish(const Value& total) const { *mean = total.value / volume; }
};

/// Finds the shift, and sets the acceleration to `keep` times itself plus `share` times shift / dt.
struct ChooseShift {
  MeanPressureGradient* gradient;
  Triple target;
  double keep;
  double share;
  const Clock* clock;
  Moment moment;

  MILLRACE_HD static double determinant(const std::array<Triple, 3>& m) {
    double sum = 0;
    for_axes<3>([&](int i) {
      sum += m[0][i] * (m[1][(i + 1) % 3] * m[2][(i + 2) % 3] - m[1][(i + 2) % 3] * m[2][(i + 1) % 3]);
    });
    return sum;
  }

  MILLRACE_HD void operator()() const {
    MeanPressureGradient now = *gradient;
    for_axes<3>([&](int j) {
      std::array<Triple, 3> replaced = now.response;
      for_axes<3>([&](int c) { replaced[j][c] = target[c] - now.mean[c]; });
      now.shift[j] = determinant(replaced) / determinant(now.response);
      now.acceleration[j] = keep * now.acceleration[j] + share * now.shift[j] / clock->interval(moment);
    });
    *gradient = now;
  }
};

/// For a fused step, which adds the shift as it next reads the velocity.
template <class T, int Dim>
struct ChooseFusedShift {
  static constexpr bool gpu_only = true;
  static constexpr int depth = 4;  ///< cells to a call, along the last axis, so that their loads travel together

  Geometry<T> geometry;
  FusedVelocities<T, Dim> velocities;
  std::array<bool, 3> is_held;
  double volume;
  ChooseShift choose;

  struct Value {
    std::array<double, Dim> sums{};
    MILLRACE_HD void merge(const Value& other) {
      for_axes<Dim>([&](int c) { sums[c] += other.sums[c]; });
    }
  };

  MILLRACE_HD Value operator()(Int3 at) const {
    Value value;
    const Components<T>& result = velocities.result();
    const Layout& layout = geometry.layout;
    at[Dim - 1] = layout.first_layer + depth * at[Dim - 1];
    for_axes<Dim>([&](int c) {
      if (!is_held[c]) return;
      for (int i = 0; i < depth; ++i) {
        const bool is_inside = at[Dim - 1] + i < layout.first_layer + layout.layers;
        const Int3 cell = at + along(Dim - 1, is_inside ? i : 0);
        const double flow = double{result[c][layout(cell)]} * geometry.template face_volume<Dim>(c, cell);
        value.sums[c] += (is_inside ? 1 : 0) * flow;
      }
    });
    return value;
  }

  MILLRACE_HD void finish(const Value& total) const {
    for_axes<Dim>([&](int c) { choose.gradient->mean[c] = total.sums[c] / volume; });
    choose();
  }
};

template <class T>
struct AddShift {
  Layout layout;
  const double* shift;
  T* predicted;
  T* base;  ///< or null
  T base_share;
  const CellFlags* flags;  ///< this and the next two are null without bodies
  const T* potential;
  T* phi;
  int c;

  MILLRACE_HD void operator()(Int3 at) const {
    const Offset here = layout(at);
    const T step = T(*shift);
    predicted[here] += phi == nullptr || flags[here].high(c) ? step : 0;
    if (base != nullptr) base[here] += base_share * step;
    if (phi != nullptr) phi[here] += step * potential[here];
  }
};

/// m e_j
template <class T, int Dim>
struct SetUnitFlow {
  Layout layout;
  const CellFlags* flags;
  int j;
  Components<T> vector;

  MILLRACE_HD void operator()(Int3 at) const {
    for_axes<Dim>([&](int c) { vector[c][layout(at)] = c == j && flags[layout(at)].high(c) ? 1 : 0; });
  }
};

template <class T>
struct CopyLessMean {
  Layout layout;
  const T* from;
  const double* mean;
  T* to;

  MILLRACE_HD void operator()(Int3 at) const { to[layout(at)] = from[layout(at)] - T(*mean); }
};

struct NoteMeanGradient {
  const MeanPressureGradient* gradient;
  Int3 column_of_axis;  ///< or -1
  HistoryColumns row;

  MILLRACE_HD void operator()() const {
    for_axes<3>([&](int d) {
      if (column_of_axis[d] >= 0) row[column_of_axis[d]] = gradient->acceleration[d];
    });
  }
};

}  // namespace millrace
