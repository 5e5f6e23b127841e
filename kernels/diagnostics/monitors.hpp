// The mean, the integral or an extreme of an expression of the flow.
#pragma once

#include "kernels/diagnostics/flow_values.hpp"

namespace millrace {

struct MonitorPoint {
  Int3 at;
  int kind;  ///< see FlowAt
  double weight;
  std::array<double, 3> position;
  Extrapolation pressure;
};

/// Over a list of points, or else over a block of cells.
template <class T>
struct MonitorJob {
  FlowFields<T> flow;
  Bytecode code;
  const MonitorPoint* points;
  const int* links;  ///< on a boundary: for each point, and each scalar
  int scalar_count;
  bool is_on_boundary;
  std::array<const T*, 3> lengths;  ///< of the cells, as far as they count
  bool reads_velocity;
  bool is_mean;
  double sense;  ///< 1 for the greatest value, -1 for the least, and else 0
  HistoryColumns row;
  int column;
};

/// See FlowAt for what `IsPlain`.
template <class T, int Dim, bool IsPlain>
struct MeasureMonitor {
  MonitorJob<T> job;

  struct Value {
    double weight = 0;
    double sum = 0;
    double greatest = 0;

    MILLRACE_HD void merge(const Value& other) {
      if (other.weight > 0) greatest = weight > 0 ? larger(greatest, other.greatest) : other.greatest;
      weight += other.weight;
      sum += other.sum;
    }
  };

  MILLRACE_HD Value operator()(Int3 index) const {
    const FlowFields<T>& flow = job.flow;
    FlowAt<T, Dim, IsPlain> values{flow, -1, index, {}, job.row.clock->state.time, {}};
    double weight = 1;
    if (!IsPlain && job.points != nullptr) {
      const MonitorPoint& point = job.points[index[0]];
      values.face_axis = point.kind;
      values.at = point.at;
      values.position = point.position;
      if (job.is_on_boundary) values.surface = {&point.pressure, job.links + Offset{index[0]} * job.scalar_count};
      weight = point.weight;
    } else {
      if (flow.flags != nullptr && !flow.flags[flow.geometry.layout(index)].is_fluid()) return {};
      values.position = flow.geometry.template position<Dim>(-1, index);
      for_axes<Dim>([&](int d) { weight *= job.lengths[d][index[d]]; });
    }
    if (IsPlain && job.reads_velocity) prefetch_velocity(index);
    const double value = job.code.evaluate(values);
    return {weight, weight * value, job.sense * value};
  }

  MILLRACE_HD void finish(const Value& total) const {
    if (job.sense != 0 && !std::isnan(total.sum)) {
      job.row[job.column] = job.sense * total.greatest;
    } else {
      job.row[job.column] = job.is_mean ? total.sum / total.weight : total.sum;
    }
  }

 private:
  /// The expression waits for each of its values in turn. A thread goes on along the last axis.
  MILLRACE_HD void prefetch_velocity(Int3 at) const {
    constexpr int ahead = 4;
    const Layout& layout = job.flow.geometry.layout;
    const int last = layout.first_layer + layout.layers - 1;
    at[Dim - 1] = smaller(at[Dim - 1] + ahead, last);
    for_axes<Dim>([&](int c) { prefetch_to_l2(job.flow.velocity[c] + layout(at)); });
  }
};

}  // namespace millrace
