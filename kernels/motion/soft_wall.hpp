// The wall of a moving body: that of kernels/terms/immersed.hpp, with its kink rounded over one cell, so that no point
// changes at once as the surface passes. docs/motion.md gives the scheme.
#pragma once

#include "kernels/motion/window.hpp"

namespace millrace {

/// The signed distance at a point of the grid, and at its neighbours. It has the lattice's single precision.
template <int Dim>
struct SoftWall {
  float distance;
  std::array<std::array<float, 2>, Dim> beside;
  std::array<std::array<float, 2>, Dim> weights;  ///< of those in the Laplacian
  std::array<float, Dim> normal;
  float width = 0;  ///< of a cell, along the normal
  float inverse_width;

  /// `kind` is the point's velocity component, or -1 for the cell's centre.
  template <class T>
  MILLRACE_HD SoftWall(const CaseGrid<T>& grid, const BodyFrame& frame, int kind, Int3 at, const Point& from_middle) {
    const DistanceField::Place place = frame.in_lattice<Dim>(from_middle);
    distance = frame.field.at_place<Dim>(place);
    float steepness = 0;
    for_axes<Dim>([&](int d) {
      const AxisTables<T>& axis = grid.axes[d];
      const T* inverse_steps = (d == kind ? axis.inverse_width : axis.inverse_gap - 1) + at[d];
      const auto inverse_length = static_cast<float>((d == kind ? axis.inverse_gap : axis.inverse_width)[at[d]]);
      const float length = 1 / inverse_length;
      for (int side = 0; side < 2; ++side) {
        const auto inverse_step = static_cast<float>(inverse_steps[side]);
        beside[d][side] =
            frame.field.at_place<Dim>(frame.shifted<Dim>(place, d, (side == 0 ? -1.0F : 1.0F) / inverse_step));
        weights[d][side] = inverse_step * inverse_length;
      }
      // On a ridge of the distance the slopes cancel, and then all axes count alike.
      normal[d] = (beside[d][1] - beside[d][0]) * inverse_length / 2 + 1e-9F;
      steepness += normal[d] * normal[d];
      width += normal[d] * length * (normal[d] * length);
    });
    const float scale = 1 / std::sqrt(steepness);
    for_axes<Dim>([&](int d) { normal[d] *= scale; });
    width = std::sqrt(width) * scale;
    inverse_width = 1 / width;
  }

  /// The fluid's share of the point's volume.
  MILLRACE_HD float aperture() const { return larger(0.0F, smaller(0.5F + distance * inverse_width, 1.0F)); }

  /// The rate at which the wall draws a point of some aperture to its own value: just so fast that a value which
  /// follows profile() is steady. A wall that crosses the grid draws the points in its way as fast as it comes.
  MILLRACE_HD double pull(double diffusivity, const Point& wall_velocity) const {
    constexpr double sweep = 1.5;  // below 1 a point would still slip as it closes, which jolts the pressure
    const float own = profile(distance) - distance;
    float bend = 0;
    double speed = 0;
    for_axes<Dim>([&](int d) {
      speed += normal[d] * wall_velocity[d];
      for (int side = 0; side < 2; ++side)
        bend += weights[d][side] * (profile(beside[d][side]) - beside[d][side] - own);
    });
    return larger(diffusivity, sweep * width * std::fabs(speed)) * (larger(bend, 0.0F) / profile(distance));
  }

  /// Whether none of a centre's faces has an aperture.
  MILLRACE_HD bool is_enclosed() const {
    bool is = true;
    for_axes<Dim>([&](int d) { is &= distance + larger(beside[d][0], beside[d][1]) <= -width; });
    return is;
  }

 private:
  /// The distance in the fluid and zero in the solid, joined by a parabola.
  MILLRACE_HD float profile(float at) const {
    const float ramp = larger(at + width / 2, width * 1e-9F);
    return ramp >= width ? at : ramp * ramp * inverse_width / 2;
  }
};

/// A wall reaches no cell whose centre is two of these away, and one that deep has only solid faces.
template <int Dim, class T>
MILLRACE_HD double widest_side(const CaseGrid<T>& grid, Int3 at) {
  T widest = 0;
  for_axes<Dim>([&](int d) { widest = larger(widest, grid.axes[d].cell_length[at[d]]); });
  return widest;
}

}  // namespace millrace
