// Values at points, and the mean pressure that reported pressures are taken from.
#pragma once

#include "kernels/diagnostics/history.hpp"
#include "kernels/grid/cell_flags.hpp"

namespace millrace {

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
  double level;
  int column = 0;  ///< of the history
};

template <class T>
struct MeasureProbes {
  const ProbeColumn* probes;
  const ProbeTerm<T>* terms;
  const double* mean_pressure;
  HistoryColumns row;

  MILLRACE_HD void operator()(Int3 number) const {
    const ProbeColumn& probe = probes[number[0]];
    double sum = probe.mean_pressure_weight != 0 ? probe.mean_pressure_weight * *mean_pressure : 0;
    for (int i = probe.first_term; i < probe.end_term; ++i) sum += terms[i].weight * *terms[i].value;
    row[probe.column] = probe.level + sum;
  }
};

}  // namespace millrace
