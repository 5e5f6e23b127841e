#include "solver/diagnostics/probe_tables.hpp"

#include "solver/error.hpp"
#include "solver/grid/interpolation.hpp"
#include "solver/step/lists.hpp"

namespace millrace {
namespace {

void append(InterpolationWeights& weights, const InterpolationWeights& more, double factor) {
  for (const InterpolationWeight& entry : more) weights.push_back({entry.at, factor * entry.weight});
}

/// Of a value at the centres that has no ghosts.
InterpolationWeights cell_weights(const Grid& grid, const Point& point) {
  InterpolationWeights weights;
  for (const InterpolationWeight& node : surrounding_nodes(grid, point)) {
    const auto [cell, faces] = cell_and_faces(grid, node.at);
    weights.push_back({cell, node.weight});
    for (const int face : faces) append(weights, extrapolated_difference(grid, cell, face), node.weight);
  }
  return weights;
}

/// On the faces of component c, so as to give what `sample` finds in a frame.
InterpolationWeights velocity_weights(const Plan& plan, int c, const Point& point) {
  const Problem& problem = plan.problem;
  const auto centred = [&](Int3 at) { return InterpolationWeights{{at, 0.5}, {at + along(c, -1), 0.5}}; };
  InterpolationWeights weights;
  for (const InterpolationWeight& node : surrounding_nodes(problem.grid, point)) {
    const auto [cell, faces] = cell_and_faces(problem.grid, node.at);
    const Owner owner = plan.solid != nullptr ? plan.solid->mask.owner(Mask::centres, cell) : 0;
    if (owner != 0 && is_zero(problem.bodies[owner - 1].surface_velocity)) continue;
    append(weights, centred(cell), node.weight);
    for (const int face : faces) {
      const int d = axis_of(face);
      const Axis& axis = problem.grid.axes[d];
      const Int3 ghost = cell + along(d, is_high(face) ? 1 : -1);
      const double width = axis.width(cell[d]);
      const double beyond = problem.is_periodic(d) ? axis.width(axis.cells() - 1 - cell[d]) : width;
      const double weight = node.weight * (d == c ? 1 : width / (width + beyond));
      append(weights, d == c ? InterpolationWeights{{is_high(face) ? cell : ghost, 1}} : centred(ghost), weight);
      append(weights, centred(cell), -weight);
    }
  }
  return weights;
}

}  // namespace

ProbeTables::ProbeTables(const Plan& plan, const std::vector<Probe>& probes, const Layout& layout) {
  const Problem& problem = plan.problem;
  const Grid& grid = problem.grid;
  const int dimensions = grid.dimensions();
  const Renumbering to_solver{plan.order, layout};
  const SolidTest is_solid = [&](Int3 at) {
    return plan.solid != nullptr && plan.solid->mask.owner(Mask::centres, at) != 0;
  };
  const auto add = [&](int field, const InterpolationWeights& weights, double factor, double mean_pressure_weight) {
    const auto first = static_cast<int>(terms.size());
    for (const InterpolationWeight& entry : weights) {
      if (to_solver.owns(entry.at)) terms.push_back({field, layout(to_solver.cell(entry.at)), factor * entry.weight});
    }
    columns.push_back({first, static_cast<int>(terms.size()), layout.first_layer == 0 ? mean_pressure_weight : 0});
  };
  for (const auto& [name, point] : probes) {
    const InterpolationWeights cells =
        is_near_solid(grid, is_solid, point) ? fit_at_wall(grid, is_solid, point) : cell_weights(grid, point);
    if (cells.empty())
      throw InputError("output.probes." + name + ": " + to_text(point, dimensions) + " is inside a body");
    for (int c = 0; c < dimensions; ++c) add(to_solver.axis(c), velocity_weights(plan, c, point), 1, 0);
    add(dimensions, cells, problem.density, -problem.density);
    for (int i = 0; i < std::ssize(problem.scalars); ++i) add(dimensions + 1 + i, cells, 1, 0);
  }
}

template <int Dim>
std::vector<std::array<double, Dim - 1>> shear_weights(const Plan& plan, const Problem& problem,
                                                       const Shell<Dim>& shell, const Ranks& ranks) {
  std::vector<std::array<double, Dim - 1>> weights(shell.size());
  const auto is_fluid = [&](int c, Int3 at) {
    if (at[c] == shell.cells[c] - 1 && !problem.is_periodic(c)) return false;
    Int3 own{};
    for (int d = 0; d < 3; ++d) own[plan.order[d]] = at[d];
    return plan.solid == nullptr || plan.solid->mask.owner(plan.order[c], own) == 0;
  };
  for (int face = 0; face < 2 * Dim; ++face) {
    const int normal = axis_of(face);
    const double width = problem.grid.axes[normal].width(is_high(face) ? shell.cells[normal] - 1 : 0);
    for (int k = 0; k < Dim - 1 && problem.has_wall_on(face); ++k) {
      const int c = MeasureShear<double, Dim>::component(face, k);
      const Axis& axis = problem.grid.axes[c];
      double total = 0;
      for (int number = shell.first[face]; number < shell.first[face + 1]; ++number) {
        const FacePoint point = shell.point(number);
        const Int3 at = point.at + point.inward();
        if (shell.is_cut[face] || shell.on_rim(point) || !is_fluid(c, at) ||
            problem.part(problem.part_at(face, c, at)).kind != FaceKind::wall)
          continue;
        weights[number][k] =
            problem.grid.cell_volume(at) * (1 + axis.width((at[c] + 1) % axis.cells()) / axis.width(at[c]));
        total += weights[number][k];
      }
      total = ranks.total(total);
      for (int number = shell.first[face]; total > 0 && number < shell.first[face + 1]; ++number)
        weights[number][k] *= problem.density * problem.viscosity / (width * total);
    }
  }
  return weights;
}

template std::vector<std::array<double, 1>> shear_weights(const Plan&, const Problem&, const Shell<2>&, const Ranks&);
template std::vector<std::array<double, 2>> shear_weights(const Plan&, const Problem&, const Shell<3>&, const Ranks&);

}  // namespace millrace
