#include "postprocess/sample.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "postprocess/stored_fields.hpp"
#include "solver/case/expression.hpp"
#include "solver/error.hpp"
#include "solver/grid/interpolation.hpp"

namespace millrace {

Sampler::Sampler(const FrameFile& frame, std::vector<std::string> names)
    : grid_(frame.grid()), solid_(frame.solid_cells()) {
  if (names.empty()) {
    names = frame.field_names();
    std::erase(names, "solid");
    for (const char* leading : {"pressure", "velocity"})
      std::stable_partition(names.begin(), names.end(), [&](const std::string& name) { return name == leading; });
  }
  for (const std::string& name : names) {
    Source& source = sources_.emplace_back();
    source.cells = find_field(frame, name);
    source.is_pressure = name == "pressure" || name == "p";
    source.is_fitted = has_no_value_in_solids(name);
    for (int face = 0; face < 2 * grid_.dimensions(); ++face) {
      Field values = frame.face_values(name, face);
      if (const Field velocity = frame.face_values("velocity", face);
          velocity.components == 3 && !frame.has_field(name))
        values = from_velocity(velocity, name);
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
  const auto [inside, faces] = cell_and_faces(grid_, at);
  // Each face that the node lies on adds its difference from the cell: stored, or else extrapolated.
  const double cell = source.cells(inside, component);
  double value = cell;
  for (const int face : faces) {
    const int d = axis_of(face);
    if (!source.faces[face].values.empty()) {
      value += source.faces[face](inside + along(d, -inside[d]), component) - cell;
    } else {
      for (const InterpolationWeight& entry : extrapolated_difference(grid_, inside, face))
        value += entry.weight * source.cells(entry.at, component);
    }
  }
  return value;
}

std::vector<double> Sampler::operator()(const Point& point) const {
  const InterpolationWeights nodes = surrounding_nodes(grid_, point);
  const SolidTest is_solid = [&](Int3 at) { return solid_[grid_.number(at)]; };
  const bool is_near = is_near_solid(grid_, is_solid, point);
  const InterpolationWeights fit = is_near ? fit_at_wall(grid_, is_solid, point) : InterpolationWeights();
  std::vector<double> values;
  for (const Source& source : sources_) {
    for (int c = 0; c < source.components; ++c) {
      double& value = values.emplace_back(0);
      if (source.is_fitted && !fit.empty()) {
        for (const InterpolationWeight& entry : fit) value += entry.weight * source.cells(entry.at, c);
      } else if (source.is_pressure && is_near) {
        value = std::numeric_limits<double>::quiet_NaN();
      } else {
        for (const InterpolationWeight& node : nodes) value += node.weight * node_value(source, c, node.at);
      }
    }
  }
  return values;
}

Point parse_point(const std::string& text, int dimensions) {
  std::vector<double> values;
  for (const std::string& part : filled_cells(text, ',', Enclosing::yaml))
    values.push_back(parse_expression(part, {})());
  if (std::ssize(values) != dimensions) {
    throw InputError(
        fmt::format("--line: '{}' needs {} coordinates, as the file is {}D", text, dimensions, dimensions));
  }
  values.resize(3);
  return {values[0], values[1], values[2]};
}

std::vector<Point> line_points(const Point& start, const Point& end, int count) {
  std::vector<Point> points(count);
  for (int i = 0; i < count; ++i) {
    const double along_line = static_cast<double>(i) / std::max(1, count - 1);
    for (int d = 0; d < 3; ++d) points[i][d] = start[d] == end[d] ? start[d] : std::lerp(start[d], end[d], along_line);
  }
  return points;
}

std::vector<Point> table_points(const Table& table, int dimensions, const fs::path& path) {
  if (table.names.empty() && std::ssize(table.rows[0]) != dimensions) {
    throw InputError(
        fmt::format("{} has no header, so each row must hold exactly {} coordinates", path.string(), dimensions));
  }
  std::vector<Point> points(table.rows.size());
  for (int d = 0; d < dimensions; ++d) {
    const int column = table.names.empty() ? d : table.find(axis_names[d]);
    if (column < 0)
      throw InputError(
          fmt::format("{} has no column '{}' among {}", path.string(), axis_names[d], fmt::join(table.names, ", ")));
    const std::vector<double> values = table.column(column);
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (!std::isfinite(values[i]))
        throw InputError(fmt::format("{}:{}: {} is not finite", path.string(), table.lines[i], axis_names[d]));
      points[i][d] = values[i];
    }
  }
  return points;
}

}  // namespace millrace
