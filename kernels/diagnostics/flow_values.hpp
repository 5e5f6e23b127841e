// The values of the flow that an expression may use, at a cell's centre or on one of its high faces.
#pragma once

#include "kernels/diagnostics/opening_point.hpp"
#include "kernels/diagnostics/row_pressure.hpp"
#include "kernels/grid/apertures.hpp"
#include "kernels/grid/linear_field.hpp"
#include "kernels/terms/scalars.hpp"

namespace millrace {

template <class T>
struct CentredField {
  const T* values;
  const CellFlags* flags;
  double level;
  const ScalarLink* links;
};

/// The velocity and the eddy viscosity have their ghosts.
template <class T>
struct FlowFields {
  Geometry<T> geometry;
  Components<T> velocity;
  const CellFlags* flags;      ///< or null
  const Apertures* apertures;  ///< or null
  const T* eddy_viscosity;     ///< or null
  const CentredField<T>* scalars;
  RowPressure<T> pressure;
  LinearField pressure_level;
  double density;
};

/// Where the pressure and the scalars are those of a surface.
struct SurfacePlace {
  const Extrapolation* pressure = nullptr;
  const int* links = nullptr;  ///< for each scalar; -1 where it has none
};

/// A place `IsPlain` if it is a centre, no surface's, and the flow has no apertures. That takes far fewer instructions.
template <class T, int Dim, bool IsPlain = false>
struct FlowAt {
  const FlowFields<T>& flow;
  int face_axis;  ///< or -1 for the centre
  Int3 at;
  std::array<double, 3> position;
  double time;
  SurfacePlace surface;

  MILLRACE_HD double operator()(int variable) const {
    if (variable == time_variable) return time;
    if (variable < time_variable) return variable == 0 ? position[0] : (variable == 1 ? position[1] : position[2]);
    const auto [quantity, d] = FlowValue::of(variable);
    if (quantity == FlowValue::pressure || quantity >= FlowValue::eddy_viscosity) return centred_value(quantity, d);
    if (quantity < FlowValue::pressure) return velocity(quantity, d);
    T square = 0;
    for_axes<Dim>([&](int c) {
      const int e = (c + 1) % Dim;
      if (quantity == FlowValue::vorticity && Dim == 2 && c == 1) return;
      const T part = quantity == FlowValue::speed ? velocity(c, -1) : velocity(e, c) - velocity(c, e);
      square += part * part;
    });
    return std::sqrt(square);
  }

 private:
  MILLRACE_HD int kind() const { return IsPlain ? -1 : face_axis; }

  /// The tables of a chosen axis. An index that is not constant would put them all into a thread's local memory.
  MILLRACE_HD T inverse(bool of_gap, int d, Int3 cell, int shift = 0) const {
    T result = 0;
    for_axes<Dim>([&](int e) {
      const AxisTables<T>& axis = flow.geometry.axes[e];
      if (e == d) result = (of_gap ? axis.inverse_gap : axis.inverse_width)[cell[e] + shift];
    });
    return result;
  }

  /// False beyond a face of the box. Else it wraps the cell.
  MILLRACE_HD bool bring_inside(Int3& cell) const {
    bool exists = true;
    for_axes<Dim>([&](int d) {
      const int n = flow.geometry.layout.cells[d];
      if (cell[d] >= 0 && cell[d] < n) return;
      exists &= flow.geometry.axes[d].periodic;
      if (flow.geometry.axes[d].wraps) cell[d] += cell[d] < 0 ? n : -n;
    });
    return exists;
  }

  /// The fluid's mean over two faces of component c, given from a cell. With `sign` -1, the difference.
  MILLRACE_HD T of_faces(int c, Int3 cell, Int3 high, Int3 low, T sign = 1) const {
    const Layout& layout = flow.geometry.layout;
    const T* q = flow.velocity[0] + c * layout.size + layout(cell);
    if (IsPlain || flow.apertures == nullptr) return (q[layout(high)] + sign * q[layout(low)]) * T(sign > 0 ? 0.5 : 1);
    const LocalApertures<T> open{flow.apertures, layout};
    const T a = larger(open(c, cell + high), T(1e-3));
    const T b = larger(open(c, cell + low), T(1e-3));
    return sign > 0 ? (q[layout(high)] + q[layout(low)]) / (a + b) : q[layout(high)] / a - q[layout(low)] / b;
  }

  MILLRACE_HD T centred_velocity(int c, Int3 cell, Int3 shift = {}) const {
    return of_faces(c, cell, shift, shift + along(c, -1));
  }

  /// Or its derivative along d, unless that is -1.
  MILLRACE_HD T velocity(int c, int d) const {
    if constexpr (IsPlain)
      return in_cell(c, d, at);
    else
      return velocity_anywhere(c, d);
  }

  MILLRACE_HD T in_cell(int c, int d, Int3 cell) const {
    if (d == c) return of_faces(c, cell, {}, along(c, -1), -1) * inverse(false, c, cell);
    const T own = centred_velocity(c, cell);
    if (d < 0) return own;
    return ((centred_velocity(c, cell, along(d)) - own) * inverse(true, d, cell) +
            (own - centred_velocity(c, cell, along(d, -1))) * inverse(true, d, cell, -1)) /
           2;
  }

  MILLRACE_CALLED T velocity_anywhere(int c, int d) const {
    if (kind() == c && d < 0) return of_faces(c, at, {}, {});
    if (kind() >= 0 && kind() == d && c != d)
      return (centred_velocity(c, at, along(d)) - centred_velocity(c, at)) * inverse(true, d, at);
    T sum = 0;
    T count = 0;
    for (int side = 0; side < (kind() < 0 ? 1 : 2); ++side) {
      Int3 cell = at + along(kind(), side);
      if (kind() == c && !bring_inside(cell)) continue;
      ++count;
      sum += in_cell(c, d, cell);
    }
    return sum / count;
  }

  MILLRACE_HD bool lives(const CentredField<T>& field, Int3& cell) const {
    return bring_inside(cell) && (field.flags == nullptr || field.flags[flow.geometry.layout(cell)].is_active());
  }

  /// One-sided beside a wall.
  MILLRACE_HD T slope(const CentredField<T>& field, Int3 cell, int d) const {
    const Offset here = flow.geometry.layout(cell);
    T sum = 0;
    T count = 0;
    for (int side = 0; side < 2; ++side) {
      Int3 next = cell + along(d, 2 * side - 1);
      if (!lives(field, next) || (field.flags != nullptr && !field.flags[here].has(face_of(d, side == 1)))) continue;
      sum += (2 * side - 1) * (field.values[flow.geometry.layout(next)] - field.values[here]) *
             inverse(true, d, cell, side - 1);
      ++count;
    }
    return count > 0 ? sum / count : 0;
  }

  /// Without its level. Or its derivative along d, unless that is -1.
  MILLRACE_HD T centred(const CentredField<T>& field, int d) const {
    T sum = 0;
    T count = 0;
    T difference = 0;
    for (int side = 0; side < (kind() < 0 ? 1 : 2); ++side) {
      Int3 cell = at + along(kind(), side);
      if (!lives(field, cell)) continue;
      const T value = field.values[flow.geometry.layout(cell)];
      sum += d < 0 ? value : slope(field, cell, d);
      difference = value - difference;
      ++count;
    }
    if (d == kind() && count == 2) return difference * inverse(true, d, at);
    return count > 0 ? sum / count : 0;
  }

  MILLRACE_HD double centred_value(int quantity, int d) const {
    const bool is_pressure = quantity == FlowValue::pressure;
    const int scalar = quantity - FlowValue::first_scalar;
    CentredField<T> field{flow.eddy_viscosity, nullptr, 0, nullptr};
    if (is_pressure) field = {flow.pressure.values, flow.flags, 0, nullptr};
    if (scalar >= 0) field = flow.scalars[scalar];
    if (field.values == nullptr) return 0;
    double value = centred(field, d);
    const bool may_be_surface = !IsPlain && d < 0;
    if (may_be_surface && surface.pressure != nullptr && is_pressure) value = surface.pressure->on_face(field.values);
    if (may_be_surface && surface.links != nullptr && scalar >= 0 && surface.links[scalar] >= 0) {
      const ScalarLink& link = field.links[surface.links[scalar]];
      value = link.on_surface(field.values[link.cell], link.evaluate(time, field.level));
    }
    if (!is_pressure) return d < 0 ? value + field.level : value;
    double level = d < 0 ? flow.pressure_level(position) : 0;
    for_axes<Dim>([&](int e) { level += e == d ? flow.pressure_level.gradient[e] : 0; });
    return flow.density * ((d < 0 ? flow.pressure.above_mean(value) : flow.pressure.scaled(value)) + level);
  }
};

}  // namespace millrace
