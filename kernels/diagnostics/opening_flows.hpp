// The flow through an opening, and its pressures.
#pragma once

#include "kernels/diagnostics/history.hpp"
#include "kernels/diagnostics/opening_point.hpp"
#include "kernels/diagnostics/row_pressure.hpp"
#include "kernels/grid/faces.hpp"
#include "kernels/grid/linear_field.hpp"

namespace millrace {

template <class T, int Dim>
struct MeasureOpening {
  Geometry<T> geometry;
  Shell<Dim> shell;
  const OpeningPoint* points;
  Components<T> velocity;
  RowPressure<T> pressure;
  const T* face_pressure;  ///< over the shell, in place of that; or null
  LinearField level;       ///< in the case's own order of axes
  double density;
  HistoryColumns row;
  int first_column;

  struct Value {
    double area = 0;
    double force = 0;
    double flow = 0;
    double gross_flow = 0;
    double energy = 0;

    MILLRACE_HD void merge(const Value& other) {
      area += other.area;
      force += other.force;
      flow += other.flow;
      gross_flow += other.gross_flow;
      energy += other.energy;
    }
  };

  MILLRACE_HD Value operator()(Int3 number) const {
    const OpeningPoint& point = points[number[0]];
    const double solved = pressure.above_mean(point.on_face(pressure.values));
    const double p =
        level(point.position) + (face_pressure != nullptr ? face_pressure[shell.number(point.side, point.at)] : solved);
    double square = 0;
    for_axes<Dim>([&](int c) {
      const T* own = velocity[c] + point.cell;
      const double u = c == axis_of(point.side) ? velocity[0][point.face] / point.aperture
                                                : (own[0] + own[geometry.to_low_face(c, point.at[c])]) / 2;
      square += u * u;
    });
    const double flow = -point.outward_area * velocity[0][point.face];
    return {point.open_area(), point.open_area() * p, flow, std::fabs(flow), std::fabs(flow) * (p + square / 2)};
  }

  MILLRACE_HD void finish(const Value& total) const {
    const double p = total.area > 0 ? total.force / total.area : 0;
    row[first_column] = total.flow;
    row[first_column + 1] = density * p;
    row[first_column + 2] = density * (total.gross_flow > 0 ? total.energy / total.gross_flow : p);
  }
};

}  // namespace millrace
