// The values that frames hold, from the staggered fields, for the host and the device alike.
//
// A `Flow` gives `dimensions`, `velocity(c, at)` with its ghosts, `width(d, i)` with those of the ghosts,
// `pressure(at)` and `scalar(index, at)`, all in the case's order of axes.
#pragma once

#include "kernels/point.hpp"

namespace millrace {

enum class Quantity : std::uint8_t { velocity, pressure, vorticity, q_criterion, speed };

/// One dataset of a frame.
struct FrameValue {
  enum class Kind : std::uint8_t { quantity, scalar, solid, face_velocity, edge_vorticity };

  Kind kind;
  int index;  ///< the Quantity, the scalar, or the component
  int components;

  MILLRACE_HD bool is(Quantity quantity) const { return kind == Kind::quantity && index == static_cast<int>(quantity); }
  MILLRACE_HD bool is_staggered() const { return kind >= Kind::face_velocity; }
};

/// Entry [c][d] is du_c/dx_d.
using Gradient = std::array<std::array<double, 3>, 3>;

MILLRACE_HD double vorticity(const Gradient& g, int c) {
  return g[(c + 2) % 3][(c + 1) % 3] - g[(c + 1) % 3][(c + 2) % 3];
}

/// (|rotation|^2 - |strain|^2) / 2
MILLRACE_HD double q_criterion(const Gradient& g) {
  double q = 0;
  for (int c = 0; c < 3; ++c) q -= (g[c][0] * g[0][c] + g[c][1] * g[1][c] + g[c][2] * g[2][c]) / 2;
  return q;
}

template <class Flow>
MILLRACE_HD double centred_velocity(const Flow& flow, int c, Int3 at) {
  return c < flow.dimensions ? (flow.velocity(c, at) + flow.velocity(c, at + along(c, -1))) / 2 : 0;
}

/// From a cell's centre to the next one's.
template <class Flow>
MILLRACE_HD double gap_after(const Flow& flow, int d, int i) {
  return (flow.width(d, i) + flow.width(d, i + 1)) / 2;
}

template <class Flow>
MILLRACE_HD Gradient centred_gradient(const Flow& flow, Int3 at) {
  Gradient result{};
  for (int d = 0; d < flow.dimensions; ++d) {
    for (int c = 0; c < flow.dimensions; ++c) {
      if (c == d) {
        result[c][d] = (flow.velocity(c, at) - flow.velocity(c, at + along(d, -1))) / flow.width(d, at[d]);
        continue;
      }
      const auto u = [&](int shift) { return centred_velocity(flow, c, at + along(d, shift)); };
      result[c][d] = ((u(1) - u(0)) / gap_after(flow, d, at[d]) + (u(0) - u(-1)) / gap_after(flow, d, at[d] - 1)) / 2;
    }
  }
  return result;
}

/// At the centre of a fluid cell; a staggered value, on any cell's high face or on the edge between two of those.
template <class Flow>
MILLRACE_HD Point frame_value(const Flow& flow, FrameValue value, Int3 at) {
  using Kind = FrameValue::Kind;
  if (value.kind == Kind::solid) return {};
  if (value.kind == Kind::scalar) return {flow.scalar(value.index, at), 0, 0};
  if (value.kind == Kind::face_velocity) return {flow.velocity(value.index, at), 0, 0};
  if (value.kind == Kind::edge_vorticity) {
    const auto slope = [&](int c, int d) {
      return (flow.velocity(c, at + along(d)) - flow.velocity(c, at)) / gap_after(flow, d, at[d]);
    };
    const int a = (value.index + 1) % 3;
    const int b = (value.index + 2) % 3;
    return {slope(b, a) - slope(a, b), 0, 0};
  }
  if (value.is(Quantity::pressure)) return {flow.pressure(at), 0, 0};
  if (value.is(Quantity::velocity) || value.is(Quantity::speed)) {
    const Point u{centred_velocity(flow, 0, at), centred_velocity(flow, 1, at), centred_velocity(flow, 2, at)};
    return value.is(Quantity::speed) ? Point{std::sqrt(dot(u, u))} : u;
  }
  const Gradient g = centred_gradient(flow, at);
  if (value.is(Quantity::q_criterion)) return {q_criterion(g)};
  return flow.dimensions == 3 ? Point{vorticity(g, 0), vorticity(g, 1), vorticity(g, 2)} : Point{vorticity(g, 2), 0, 0};
}

/// A cell of the run's grid, and its weight in an entry of a frame along one axis.
struct FrameShare {
  int cell;
  double weight;
};

/// A mean over cells, in which those that are left out count only where there are no others.
struct FluidMean {
  double all = 0;
  double kept = 0;
  double kept_weight = 0;
  bool is_mixed = false;

  MILLRACE_HD void add(double value, double weight, bool is_left_out) {
    const double term = weight * value;
    all += term;
    kept += is_left_out ? 0 : term;
    kept_weight += is_left_out ? 0 : weight;
    is_mixed |= is_left_out;
  }
  MILLRACE_HD double operator()() const { return is_mixed && kept_weight != 0 ? kept / kept_weight : all; }
};

}  // namespace millrace
