#pragma once

#include <array>
#include <string>
#include <string_view>

#include "kernels/portable.hpp"
#include "solver/grid/axis.hpp"
#include "solver/grid/point.hpp"

namespace millrace {

constexpr std::array<const char*, 3> axis_names{"x", "y", "z"};
constexpr std::array<const char*, 3> component_names{"u", "v", "w"};
constexpr std::array<const char*, 6> face_names{"x_min", "x_max", "y_min", "y_max", "z_min", "z_max"};

struct Grid {
  std::vector<Axis> axes;  ///< two or three

  int dimensions() const { return static_cast<int>(axes.size()); }
  Int3 cells() const { return {axes[0].cells(), axes[1].cells(), dimensions() == 3 ? axes[2].cells() : 1}; }

  std::size_t cell_count() const {
    std::size_t count = 1;
    for (const Axis& axis : axes) count *= axis.cells();
    return count;
  }

  double volume() const {
    double product = 1;
    for (const Axis& axis : axes) product *= axis.length();
    return product;
  }

  double cell_volume(Int3 at) const {
    double product = 1;
    for (int d = 0; d < dimensions(); ++d) product *= axes[d].width(at[d]);
    return product;
  }

  /// Of a cell, counting with x fastest.
  std::size_t number(Int3 at) const {
    return (static_cast<std::size_t>(at[2]) * axes[1].cells() + at[1]) * axes[0].cells() + at[0];
  }

  Bounds bounds() const {
    Bounds box{Point{}, Point{}};
    for (int d = 0; d < dimensions(); ++d) {
      box.low[d] = axes[d].low();
      box.high[d] = axes[d].high();
    }
    return box;
  }

  /// The nearest one, for a point outside the box.
  Int3 cell_at(const Point& point) const {
    Int3 at{};
    for (int d = 0; d < dimensions(); ++d) at[d] = axes[d].cell_at(point[d]);
    return at;
  }

  Point centre(Int3 at) const {
    Point point{};
    for (int d = 0; d < dimensions(); ++d) point[d] = axes[d].centre(at[d]);
    return point;
  }

  /// The layer of cells beside a face of the box, numbered as `face_names` is.
  Block cells_beside(int face) const {
    Block layer{along(face / 2, face % 2 * (cells()[face / 2] - 1)), cells()};
    layer.extent[face / 2] = 1;
    return layer;
  }

  /// The middle of the side that a cell of that layer has on the face.
  Point on_face(int face, Int3 at) const {
    Point point = centre(at);
    point[face / 2] = face % 2 == 0 ? axes[face / 2].low() : axes[face / 2].high();
    return point;
  }

  /// Such as "128 x 64".
  std::string shape() const {
    std::string text;
    for (const Axis& axis : axes) text += (text.empty() ? "" : " x ") + std::to_string(axis.cells());
    return text;
  }

  bool operator==(const Grid&) const = default;
};

/// Calls `body(at)` for every index below `extent`, x fastest.
template <class Body>
void for_each_index(Int3 extent, const Body& body) {
  for (int k = 0; k < extent[2]; ++k) {
    for (int j = 0; j < extent[1]; ++j) {
      for (int i = 0; i < extent[0]; ++i) body(Int3{i, j, k});
    }
  }
}

template <class Body>
void for_each_in(const Block& block, const Body& body) {
  for_each_index(block.extent, [&](Int3 at) { body(block.first + at); });
}

}  // namespace millrace
