// A body's signed distance, which is sampled once and then travels with it.
#pragma once

#include "kernels/point.hpp"

namespace millrace {

/// Positive in the fluid. The lattice is centred on the middle of the body's bounds.
struct DistanceField {
  const float* values;
  Int3 size;
  double spacing;
  Point grows;  ///< 1 along an axis if the distance goes on growing beyond the lattice; 0 if the body goes on

  /// From the middle, in steps of the lattice.
  using Place = std::array<float, 3>;

  template <int Dim>
  MILLRACE_HD double at(const Point& from_middle) const {
    Place place{};
    for_axes<Dim>([&](int d) { place[d] = static_cast<float>(from_middle[d] / spacing); });
    return at_place<Dim>(place);
  }

  template <int Dim>
  MILLRACE_HD float at_place(const Place& place) const {
    std::array<float, Dim> share;
    const Int3 stride{1, size[0], size[0] * size[1]};
    int first_corner = 0;
    float beyond = 0;
    for_axes<Dim>([&](int d) {
      const float half = static_cast<float>(size[d] - 1) / 2;
      const float inside = larger(-half, smaller(place[d], half));
      const int low = smaller(static_cast<int>(inside + half), size[d] - 2);
      beyond += grows[d] != 0 ? (place[d] - inside) * (place[d] - inside) : 0;
      share[d] = inside - (static_cast<float>(low) - half);
      first_corner += low * stride[d];
    });
    const float* corner = values + first_corner;
    const auto between = [&](int d, float low, float high) { return low + share[d] * (high - low); };
    const auto in_plane = [&](const float* first) {
      return between(1, between(0, first[0], first[1]), between(0, first[stride[1]], first[stride[1] + 1]));
    };
    const float value = Dim == 3 ? between(Dim - 1, in_plane(corner), in_plane(corner + stride[2])) : in_plane(corner);
    return beyond > 0 ? value + static_cast<float>(spacing) * std::sqrt(beyond) : value;
  }
};

/// Of all periodic images of a difference, the shortest. `periods` are 0 along the other axes.
MILLRACE_HD Point nearest_image(Point difference, const Point& periods) {
  for_axes<3>([&](int d) {
    if (periods[d] > 0) difference[d] -= periods[d] * std::round(difference[d] / periods[d]);
  });
  return difference;
}

}  // namespace millrace
