#include "solver/geometry/report.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "solver/case/sampling.hpp"

namespace millrace {
namespace {

int largest_axis(Point vector) {
  return static_cast<int>(std::ranges::max_element(vector, {}, [](double value) { return std::abs(value); }) -
                          vector.begin());
}

int flow_axis(const Problem& problem, const Body& body) {
  if (body.reference) return largest_axis(body.reference->drag);
  for (const FaceKind kind : {FaceKind::inflow, FaceKind::pressure}) {
    for (int part = 0; part < problem.part_count(); ++part) {
      if (problem.part(part).kind == kind) return axis_of(problem.face_of_part(part));
    }
  }
  for (int d = 0; d < 3; ++d) {
    if (problem.bulk_velocity[d]) return d;
  }
  const VectorExpression& gradient = is_zero(problem.acceleration) ? problem.initial_velocity : problem.acceleration;
  return static_cast<int>(std::ranges::find(gradient, false, &Expression::is_zero) - gradient.begin()) % 3;
}

/// Sends lines along the flow, much closer together than the grid's.
void measure_shape(const BodyGeometry& solid, const PlacedBody& body, BodyReport& report) {
  const Grid& grid = solid.problem.grid;
  const int axis = report.flow_axis;
  Bounds window = grid.bounds();
  Int3 lines{1, 1, 1};
  double patch = 1;
  for (int d = 0; d < grid.dimensions(); ++d) {
    if (d == axis) continue;
    const bool is_within = report.bounds.low[d] >= window.low[d] && report.bounds.high[d] <= window.high[d];
    if (is_within || !solid.problem.is_periodic(d)) {
      window.low[d] = std::max(window.low[d], report.bounds.low[d]);
      window.high[d] = std::max(window.low[d], std::min(window.high[d], report.bounds.high[d]));
    }
    lines[d] = grid.dimensions() == 3 ? 200 : 2000;
    patch *= window.size()[d] / lines[d];
  }
  const Axis& line = grid.axes[axis];
  for_each_index(lines, [&](Int3 at) {
    Point point{};
    for (int d = 0; d < grid.dimensions(); ++d)
      point[d] = window.low[d] + (at[d] + 0.5 + 1e-3 * d) * window.size()[d] / lines[d];
    const Spans spans = body.inside(axis, point);
    if (!spans.empty()) report.frontal_area += patch;
    for (const Interval& span : spans)
      report.volume += patch * (std::min(span.high, line.high()) - std::max(span.low, line.low()));
  });
  report.blockage = report.frontal_area * line.length() / grid.volume();
}

/// Whether the box stands for open space around a body in a stream, and so should be wide. Between walls, or where the
/// body runs the length of the box, as a duct's wall or the ground does, the blockage is meant.
bool stands_in_the_open(const Problem& problem, const BodyReport& report) {
  const Bounds box = problem.grid.bounds();
  const auto reaches = [&](int face) {
    const int d = axis_of(face);
    return is_high(face) ? report.bounds.high[d] >= box.high[d] - report.spacing
                         : report.bounds.low[d] <= box.low[d] + report.spacing;
  };
  const int along_flow = report.flow_axis;
  bool has_stream = false;
  bool has_free_side = false;
  for (int face = 0; face < 2 * problem.grid.dimensions(); ++face) {
    const FaceKind kind = problem.faces[face].kind;
    if (axis_of(face) == along_flow && reaches(face)) return false;
    if (axis_of(face) == along_flow) has_stream |= kind == FaceKind::inflow;
    if (axis_of(face) != along_flow)
      has_free_side |= !reaches(face) && kind != FaceKind::wall && kind != FaceKind::periodic;
  }
  return has_stream && has_free_side;
}

/// Whether the surface turns away from the stream by degrees, so that no edge fixes where the flow separates. Each of
/// several ranges of slope then has its share of the area that faces downstream.
bool is_rounded_behind(std::span<const WallElement> elements, int axis, bool is_reversed) {
  constexpr Interval sines{0.2, 0.8};
  constexpr double least_share = 0.03;
  std::array<double, 4> areas{};
  double total = 0;
  for (const WallElement& element : elements) {
    const double sine = std::max(0.0, is_reversed ? -element.normal[axis] : element.normal[axis]);
    total += sine * element.area;
    if (sine > sines.low && sine < sines.high)
      areas[static_cast<int>(areas.size() * (sine - sines.low) / (sines.high - sines.low))] += sine * element.area;
  }
  return std::ranges::min(areas) > least_share * total;
}

/// Counts fractions of cells.
double cell_coordinate(const Axis& axis, double coordinate) {
  const int cell = axis.cell_at(coordinate);
  return cell + (coordinate - axis.faces()[cell]) / axis.width(cell);
}

/// Where the parts of one mesh overlap, the surface of each runs through the other, and is no wall.
bool is_buried(const BodyGeometry& solid, int body, const Point& point) {
  const Grid& grid = solid.problem.grid;
  Point beside = point;  // so that no line runs along that surface
  for (int d = 0; d < grid.dimensions(); ++d) beside[d] += 1e-3 * (1 + 0.37 * d) * grid.axes[d].smallest_width();
  for (int d = 0; d < grid.dimensions(); ++d) {
    const double room = grid.axes[d].smallest_width() / 2;
    const auto holds = [&](const Interval& span) { return span.low + room < point[d] && point[d] < span.high - room; };
    if (std::ranges::none_of(solid.bodies[body].inside(d, beside), holds)) return false;
  }
  return true;
}

Finding find_lost_parts(const BodyGeometry& solid, int body) {
  const Mesh& surface = solid.bodies[body].surface();
  const Mask& mask = solid.mask;
  const Bounds box = mask.grid().bounds();
  const int depth = mask.dimensions() == 3 ? 1 : 0;
  std::unordered_set<std::size_t> checked;
  Finding lost;
  const auto check = [&](const Point& point) {
    for (int d = 0; d < mask.dimensions(); ++d) {
      if (point[d] <= box.low[d] || point[d] >= box.high[d]) return;
    }
    const Int3 cell = mask.grid().cell_at(point);
    if (!checked.insert(mask.grid().number(cell)).second) return;
    bool is_seen = false;
    for_each_index({4, 4, 1 + 3 * depth}, [&](Int3 shift) {
      const Int3 at = cell + shift + Int3{-2, -2, -2 * depth};
      for (int c = 0; c < mask.dimensions() && !is_seen; ++c) is_seen = mask.exists(c, at) && mask.owner(c, at) != 0;
    });
    if (!is_seen && !(solid.problem.bodies[body].invert && is_buried(solid, body, point))) lost.add(point);
  };
  for (const auto& [a, b, c] : surface.triangles) {
    check(surface.vertices[a]);
    check((1.0 / 3) * (surface.vertices[a] + surface.vertices[b] + surface.vertices[c]));
  }
  return lost;
}

}  // namespace

BodyReport report_body(const Case& setup, const BodyGeometry& solid, int body) {
  const Problem& problem = setup.problem;
  const Grid& grid = problem.grid;
  const Body& description = problem.bodies[body];
  BodyReport report;
  report.bounds = solid.bodies[body].bounds();
  double links = 0;
  const bool is_unseen = report.bounds.is_empty();  // an implicit part too thin to draw
  for (const WallLink& link : solid.links) {
    if (link.body != body) continue;
    if (is_unseen) report.bounds.include(solid.wall_position(link));
    report.spacing += (solid.mask.width(link.axis, link.face.at[link.axis]) - report.spacing) / ++links;
  }
  const RigidShape* moving = solid.moving_shape(body);
  if (moving != nullptr) report.spacing = moving->cells.high;
  if (report.bounds.is_empty()) return report;
  report.flow_axis = flow_axis(problem, description);
  report.is_flow_reversed = description.reference
                                ? description.reference->drag[report.flow_axis] < 0
                                : problem.faces[face_of(report.flow_axis, true)].kind == FaceKind::inflow;
  measure_shape(solid, solid.bodies[body], report);
  if (moving == nullptr) report.lost = find_lost_parts(solid, body);

  report.length = never;
  for (int d = 0; d < grid.dimensions(); ++d) {
    const Axis& axis = grid.axes[d];
    report.cells_across[d] = cell_coordinate(axis, report.bounds.high[d]) - cell_coordinate(axis, report.bounds.low[d]);
    if (d != report.flow_axis) report.length = std::min({report.length, report.bounds.size()[d], axis.length()});
  }
  if (!description.invert) report.length = std::max(report.length, report.bounds.size()[report.flow_axis]);
  if (description.reference) {
    report.velocity = description.reference->velocity;
    report.length = description.reference->length;
  } else {
    report.velocity = std::max({sample_boundaries(problem, setup.time.end).velocity, solid.surface_velocity,
                                sample_vector(problem, problem.initial_velocity, "initial.velocity", 0).largest});
    for (const std::optional<double>& bulk : problem.bulk_velocity)
      report.velocity = std::max(report.velocity, std::abs(bulk.value_or(0)));
  }
  report.reynolds = report.velocity > 0 ? report.velocity * report.length / problem.viscosity : 0;
  return report;
}

std::vector<std::string> body_warnings(const BodyGeometry& solid, int body, const BodyReport& report,
                                       const WallElements* walls) {
  constexpr double most_blockage = 0.1;
  constexpr double least_layer_cells = 1.5;
  const Body& description = solid.problem.bodies[body];
  const auto place = [&](const Point& point) { return to_text(point, solid.mask.dimensions()); };
  std::vector<std::string> warnings;
  const auto warn = [&](const std::string& text) {
    warnings.push_back(fmt::format("warning: {} {}", description.name, text));
  };
  if (!description.invert && report.blockage > most_blockage && stands_in_the_open(solid.problem, report)) {
    warn(fmt::format("has a blockage of {:.3g}% along {}; if it stands for a body in the open, widen the box",
                     100 * report.blockage, axis_names[report.flow_axis]));
  }
  const double layer = report.length / std::sqrt(report.reynolds);
  const bool is_unresolved = layer < least_layer_cells * report.spacing;
  if (is_unresolved && walls != nullptr && !description.motion) {
    if (!description.invert &&
        is_rounded_behind(walls->of_group(face_count + body), report.flow_axis, report.is_flow_reversed))
      warn(
          "is rounded where the flow leaves it. Its forces then depend on where the boundary layer separates, which a "
          "wall model cannot tell, and may be wrong by half or more");
  } else if (is_unresolved) {
    const double refinement = least_layer_cells * report.spacing / layer;
    warn(fmt::format(
        "has a boundary layer of about {:.3g} at Re {:.3g}, which cells of {:.3g} cannot resolve; {}", layer,
        report.reynolds, report.spacing,
        refinement <= most_refinement || description.motion
            ? fmt::format("its forces need cells under {:.3g}", layer / least_layer_cells)
            : fmt::format("set `turbulence.walls: modelled`, or lower Re to {:.2g}, which these cells resolve",
                          report.reynolds / (refinement * refinement))));
  }
  if (const Mending& mending = solid.bodies[body].mending(); mending.open_edges > 0) {
    warn(fmt::format("is not watertight: its mesh has {} open edges, the first at {}; each hole is capped{}",
                     mending.open_edges, to_text(mending.first_opening, 3),
                     description.fill() == Fill::inside
                         ? ". If it is a sheet, set `fill: below` for terrain or `fill: none` for a sail"
                         : ""));
  }
  if (const Finding& thin = solid.findings[body].thin; thin.count > 0 && description.fill() != Fill::none) {
    warn(fmt::format("has a part thinner than a cell at {}; {} faces are closed so that nothing leaks",
                     place(thin.place), thin.count));
  }
  if (const RigidShape* moving = solid.moving_shape(body); moving != nullptr && moving->thickened) {
    warn(fmt::format("has a thin part at {}; a moving body is made two cells thick there, so that nothing leaks",
                     place(*moving->thickened)));
  }
  if (report.lost.count > 0) {
    warn(fmt::format("has a thin part at {} that the grid loses, in {} cells; refine the grid there",
                     place(report.lost.place), report.lost.count));
  }
  if (const Finding& pockets = solid.findings[body].pockets; pockets.count > 0) {
    warn(fmt::format("seals off {} pocket{} of fluid, the first at {}, which count as solid", pockets.count,
                     pockets.count == 1 ? "" : "s", place(pockets.place)));
  }
  return warnings;
}

}  // namespace millrace
