// The columns that follow a history row's own: probes, the shear on walls, and the forcing.
#pragma once

#include "kernels/step/ghosts.hpp"
#include "kernels/terms/flow_rate.hpp"

namespace millrace {

/// Some columns of the row that the clock is about to count.
struct Columns {
  double* rows;
  int width;
  const Clock* clock;

  MILLRACE_HD double& operator[](int column) const { return rows[clock->rows * width + column]; }
};

/// Over the fluid.
template <class T, int Dim>
struct MeasureMeanPressure {
  Geometry<T> geometry;
  const CellFlags* flags;  ///< or null
  const T* pressure;
  double* mean;

  struct Value {
    double sum = 0;
    double volume = 0;
    MILLRACE_HD void merge(const Value& other) {
      sum += other.sum;
      volume += other.volume;
    }
  };

  MILLRACE_HD Value operator()(Int3 at) const {
    const Offset here = geometry.layout(at);
    const double volume = flags == nullptr || flags[here].is_fluid() ? geometry.template cell_volume<Dim>(at) : 0;
    return {volume * pressure[here], volume};
  }

  MILLRACE_HD void finish(const Value& total) const { *mean = total.volume > 0 ? total.sum / total.volume : 0; }
};

template <class T>
struct ProbeTerm {
  const T* value;
  double weight;
};

struct ProbeColumn {
  int first_term;
  int end_term;
  double mean_pressure_weight;
};

template <class T>
struct MeasureProbes {
  const ProbeColumn* probes;
  const ProbeTerm<T>* terms;
  const double* mean_pressure;
  Columns columns;

  MILLRACE_HD void operator()(Int3 number) const {
    const ProbeColumn& probe = probes[number[0]];
    double sum = probe.mean_pressure_weight != 0 ? probe.mean_pressure_weight * *mean_pressure : 0;
    for (int i = probe.first_term; i < probe.end_term; ++i) sum += terms[i].weight * *terms[i].value;
    columns[number[0]] = sum;
  }
};

/// Each face has a slot for each axis along it. A point's weights turn its velocity differences across the face into
/// its share of the mean stress. The ghosts are filled on the way, which spares a small grid a launch.
template <class T, int Dim>
struct MeasureShear {
  static constexpr int slots = 2 * Dim * (Dim - 1);

  FillVelocityGhosts<T, Dim> ghosts;
  const std::array<double, Dim - 1>* weights;
  std::array<int, slots> column_of_slot;  ///< or -1
  Columns columns;

  MILLRACE_HD static int component(int face, int k) {
    return k == 0 ? Shell<Dim>::fast_axis(face) : Shell<Dim>::slow_axis(face);
  }

  struct Value {
    std::array<double, slots> sums{};
    MILLRACE_HD void merge(const Value& other) {
      for (int i = 0; i < slots; ++i) sums[i] += other.sums[i];
    }
  };

  MILLRACE_HD Value operator()(Int3 number) const {
    ghosts(number);
    const FacePoint point = ghosts.shell.point(number[0]);
    Value value;
    for (int k = 0; k < Dim - 1; ++k) {
      const double weight = weights[number[0]][k];
      if (weight == 0) continue;
      const T* u = ghosts.velocity[component(point.face, k)] + ghosts.layout(point.at);
      const double stress = weight * (u[ghosts.layout(point.inward())] - u[0]);
      for (int face = 0; face < 2 * Dim; ++face) value.sums[face * (Dim - 1) + k] = face == point.face ? stress : 0;
    }
    return value;
  }

  MILLRACE_HD void finish(const Value& total) const {
    for (int i = 0; i < slots; ++i) {
      if (column_of_slot[i] >= 0) columns[column_of_slot[i]] = total.sums[i];
    }
  }
};

struct NoteMeanGradient {
  const MeanPressureGradient* gradient;
  Int3 column_of_axis;  ///< or -1
  Columns columns;

  MILLRACE_HD void operator()() const {
    for_axes<3>([&](int d) {
      if (column_of_axis[d] >= 0) columns[column_of_axis[d]] = gradient->acceleration[d];
    });
  }
};

}  // namespace millrace
