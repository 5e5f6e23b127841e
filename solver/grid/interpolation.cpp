#include "solver/grid/interpolation.hpp"

#include <fmt/format.h>

#include "kernels/grid/faces.hpp"
#include "solver/error.hpp"

namespace millrace {
namespace {

double node_position(const Axis& axis, int index) {
  if (index < 0) return axis.low();
  return index < axis.cells() ? axis.centre(index) : axis.high();
}

}  // namespace

std::pair<int, double> bracket(const Axis& axis, double coordinate, const char* name) {
  const double slack = 1e-9 * axis.length();
  if (!(coordinate >= axis.low() - slack && coordinate <= axis.high() + slack)) {
    throw InputError(
        fmt::format("{} = {} is outside the box, which spans [{}, {}]", name, coordinate, axis.low(), axis.high()));
  }
  coordinate = std::clamp(coordinate, axis.low(), axis.high());
  const int cell = axis.cell_at(coordinate);
  const int node = coordinate < axis.centre(cell) ? cell - 1 : cell;
  const double low = node_position(axis, node);
  return {node, (coordinate - low) / (node_position(axis, node + 1) - low)};
}

InterpolationWeights surrounding_nodes(const Grid& grid, const Point& point) {
  Int3 low{};
  std::array<double, 3> upper_weight{};
  for (int d = 0; d < grid.dimensions(); ++d)
    std::tie(low[d], upper_weight[d]) = bracket(grid.axes[d], point[d], axis_names[d]);
  InterpolationWeights nodes;
  for_each_index({2, 2, grid.dimensions() - 1}, [&](Int3 corner) {
    double weight = 1;
    for (int d = 0; d < 3; ++d) weight *= corner[d] == 1 ? upper_weight[d] : 1 - upper_weight[d];
    if (weight > 0) nodes.push_back({low + corner, weight});
  });
  return nodes;
}

std::pair<Int3, std::vector<int>> cell_and_faces(const Grid& grid, Int3 node) {
  Int3 cell = node;
  std::vector<int> faces;
  for (int d = 0; d < grid.dimensions(); ++d) {
    cell[d] = std::clamp(node[d], 0, grid.axes[d].cells() - 1);
    if (cell[d] != node[d]) faces.push_back(face_of(d, node[d] > 0));
  }
  return {cell, faces};
}

InterpolationWeights extrapolated_difference(const Grid& grid, Int3 cell, int face) {
  const int d = axis_of(face);
  const Axis& axis = grid.axes[d];
  if (axis.cells() == 1) return {};
  const Int3 next = cell + along(d, is_high(face) ? -1 : 1);
  const double weight = axis.width(cell[d]) / (axis.width(cell[d]) + axis.width(next[d]));
  return {{cell, weight}, {next, -weight}};
}

bool is_near_solid(const Grid& grid, const SolidTest& is_solid, const Point& point) {
  bool found = false;
  for (const InterpolationWeight& node : surrounding_nodes(grid, point)) {
    const auto [cell, faces] = cell_and_faces(grid, node.at);
    found |= is_solid(cell);
    for (const int face : faces)
      found |= std::ranges::any_of(extrapolated_difference(grid, cell, face), is_solid, &InterpolationWeight::at);
  }
  return found;
}

}  // namespace millrace
