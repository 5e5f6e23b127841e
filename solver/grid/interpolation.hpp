// Second-order interpolation from the cells' centres, as weights. Samples, probes and slices share it.
#pragma once

#include <functional>

#include "solver/grid/grid.hpp"

namespace millrace {

struct InterpolationWeight {
  Int3 at;
  double weight;
};
using InterpolationWeights = std::vector<InterpolationWeight>;
using SolidTest = std::function<bool(Int3)>;

/// The node below the coordinate, and the weight of the one above. Nodes are the centres, and -1 and n are the axis's
/// ends. Throws InputError, with the axis's `name`, if the coordinate is outside.
std::pair<int, double> bracket(const Axis& axis, double coordinate, const char* name);

/// The nodes around a point.
InterpolationWeights surrounding_nodes(const Grid& grid, const Point& point);

/// The cell nearest to a node, and the faces of the box on which the node lies.
std::pair<Int3, std::vector<int>> cell_and_faces(const Grid& grid, Int3 node);

/// The value on a face of the box less that in the cell beside it, by extrapolation.
InterpolationWeights extrapolated_difference(const Grid& grid, Int3 cell, int face);

/// Whether the point is in a solid cell, or its nodes draw on one.
bool is_near_solid(const Grid& grid, const SolidTest& is_solid, const Point& point);

/// A quadratic fit to the fluid cells nearby. Empty inside a body.
InterpolationWeights fit_at_wall(const Grid& grid, const SolidTest& is_solid, const Point& point);

}  // namespace millrace
