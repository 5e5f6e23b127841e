#include "solver/step/choose_levels.hpp"

#include "solver/case/sampling.hpp"

namespace millrace {
namespace {

Point fluid_centroid(const Grid& grid, const BodyGeometry* solid) {
  if (solid == nullptr) return grid.bounds().middle();
  Point sum{};
  double volume = 0;
  for_each_index(grid.cells(), [&](Int3 at) {
    if (solid->mask.owner(Mask::centres, at) != 0) return;
    sum = sum + grid.cell_volume(at) * grid.centre(at);
    volume += grid.cell_volume(at);
  });
  return volume > 0 ? (1 / volume) * sum : grid.bounds().middle();
}

/// Each is the nearest value that the scalar takes: to zero, and to the case's reference.
Levels::OfScalar level_of(const Problem& problem, Scalar scalar, const std::optional<Interval>& stored) {
  if (stored) scalar.initial = Expression(stored->low);
  Interval range = sample_scalar(problem, scalar, 0).given;
  if (stored) range.high = std::max(range.high, stored->high);
  if (!(range.low <= range.high)) return {0, scalar.reference};
  bool is_balanced = true;  // along a periodic axis, no pressure can hold a uniform force
  for (int d = 0; d < problem.grid.dimensions(); ++d) is_balanced &= scalar.buoyancy[d] == 0 || !problem.is_periodic(d);
  return {std::clamp(0.0, range.low, range.high),
          is_balanced ? std::clamp(scalar.reference, range.low, range.high) : scalar.reference};
}

}  // namespace

Levels choose_levels(const Problem& problem, const BodyGeometry* solid,
                     const std::vector<std::optional<Interval>>& stored) {
  Levels levels;
  Point& gradient = levels.pressure.gradient;
  for (std::size_t i = 0; i < problem.scalars.size(); ++i) {
    const Scalar& scalar = problem.scalars[i];
    levels.scalars.push_back(level_of(problem, scalar, stored.empty() ? std::nullopt : stored[i]));
    gradient = gradient + (levels.scalars.back().reference - scalar.reference) * scalar.buoyancy;
  }
  if (const std::optional<GivenPressure> lowest = lowest_pressure(problem, levels.pressure)) {
    levels.ambient = lowest->value;
    levels.pressure.constant = lowest->value - dot(gradient, lowest->point);
  } else if (gradient != Point{}) {
    levels.pressure.constant = -dot(gradient, fluid_centroid(problem.grid, solid));
  }
  return levels;
}

}  // namespace millrace
