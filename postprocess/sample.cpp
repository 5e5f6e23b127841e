#include "postprocess/sample.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "postprocess/wall_pressure.hpp"
#include "solver/error.hpp"

namespace millrace {
namespace {

double node_position(const Axis& axis, int index) {
  if (index < 0) return axis.low();
  return index < axis.cells() ? axis.centre(index) : axis.high();
}

/// The node below the coordinate, and the weight of the one above.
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

}  // namespace

Sampler::Sampler(const FrameFile& frame) : grid_(frame.grid()), solid_(frame.solid_cells()) {
  std::vector<std::string> names = frame.field_names();
  std::erase(names, "solid");
  for (const char* leading : {"pressure", "velocity"}) {
    std::stable_partition(names.begin(), names.end(), [&](const std::string& name) { return name == leading; });
  }
  for (const std::string& name : names) {
    Source& source = sources_.emplace_back();
    source.cells = frame.field(name);
    source.is_pressure = name == "pressure";
    for (int face = 0; face < 2 * grid_.dimensions(); ++face) {
      Field values = frame.face_values(name, face);
      if (values.components == source.cells.components) source.faces[face] = std::move(values);
    }
    if (source.cells.components == 1) {
      columns_.push_back(name == "pressure" ? "p" : name);
      continue;
    }
    source.components = name == "velocity" ? grid_.dimensions() : 3;
    for (int c = 0; c < source.components; ++c) {
      columns_.push_back(name == "velocity" ? component_names[c] : name + "_" + axis_names[c]);
    }
  }
}

double Sampler::node_value(const Source& source, int component, Int3 at) const {
  const Int3 cells = grid_.cells();
  Int3 inside = at;
  std::vector<int> faces;
  for (int d = 0; d < grid_.dimensions(); ++d) {
    inside[d] = std::clamp(at[d], 0, cells[d] - 1);
    if (inside[d] != at[d]) faces.push_back(face_of(d, at[d] > 0));
  }
  // Each face that the node lies on adds its difference from the cell: stored, or else extrapolated.
  const double cell = source.cells(inside, component);
  double value = cell;
  for (const int face : faces) {
    const int d = axis_of(face);
    if (!source.faces[face].values.empty()) {
      value += source.faces[face](inside + along(d, -inside[d]), component) - cell;
    } else if (cells[d] > 1) {
      const Axis& axis = grid_.axes[d];
      const Int3 next = inside + along(d, is_high(face) ? -1 : 1);
      value += (cell - source.cells(next, component)) * axis.width(inside[d]) /
               (axis.width(inside[d]) + axis.width(next[d]));
    }
  }
  return value;
}

std::vector<double> Sampler::operator()(const Point& point) const {
  Int3 low{};
  std::array<double, 3> upper_weight{};
  for (int d = 0; d < grid_.dimensions(); ++d) {
    std::tie(low[d], upper_weight[d]) = bracket(grid_.axes[d], point[d], axis_names[d]);
  }
  std::vector<double> values(columns_.size());
  bool meets_solid = false;
  for_each_index({2, 2, grid_.dimensions() - 1}, [&](Int3 corner) {
    double weight = 1;
    for (int d = 0; d < 3; ++d) weight *= corner[d] == 1 ? upper_weight[d] : 1 - upper_weight[d];
    Int3 cell = low + corner;
    for (int d = 0; d < grid_.dimensions(); ++d) {
      // A node on the box is extrapolated from the two cells beside it.
      const int last = grid_.cells()[d] - 1;
      if (cell[d] < 0 || cell[d] > last) cell[d] = std::clamp(cell[d] < 0 ? 1 : last - 1, 0, last);
    }
    meets_solid |= weight > 0 && solid_[grid_.number(cell)];
    auto value = values.begin();
    for (const Source& source : sources_) {
      for (int c = 0; c < source.components; ++c) *value++ += weight * node_value(source, c, low + corner);
    }
  });
  auto value = values.begin();
  for (const Source& source : sources_) {
    if (source.is_pressure && (meets_solid || solid_[grid_.number(grid_.cell_at(point))]))
      *value = fit_wall_pressure(grid_, solid_, source.cells, point);
    value += source.components;
  }
  return values;
}

std::vector<Point> table_points(const Table& table, int dimensions, const fs::path& path) {
  if (table.names.empty() && std::ssize(table.rows[0]) != dimensions) {
    throw InputError(
        fmt::format("{} has no header, so each row must hold exactly {} coordinates", path.string(), dimensions));
  }
  std::vector<Point> points(table.rows.size());
  for (int d = 0; d < dimensions; ++d) {
    const int column = table.names.empty() ? d : table.find(axis_names[d]);
    if (column < 0) throw InputError(fmt::format("{} has no column '{}'", path.string(), axis_names[d]));
    for (std::size_t i = 0; i < points.size(); ++i) points[i][d] = table.rows[i][column];
  }
  return points;
}

}  // namespace millrace
