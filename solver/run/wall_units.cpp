#include "solver/run/wall_units.hpp"

#include <fmt/format.h>

#include "kernels/terms/wall_law.hpp"
#include "solver/geometry/report.hpp"

namespace millrace {
namespace {

/// Over a wall's area, at half a cell from it.
class MeanYPlus {
 public:
  void add(double area, double slip, double width, double viscosity) {
    sum_ += area * wall_law::Layer<double>{width / 2, 0, viscosity}.friction_velocity(slip) * width / (2 * viscosity);
    width_ += area * width;
    area_ += area;
  }

  MeanYPlus over(const Ranks& ranks) const {
    MeanYPlus total = *this;
    for (double* part : {&total.sum_, &total.width_, &total.area_}) *part = ranks.total(*part);
    return total;
  }

  double value() const { return area_ > 0 ? sum_ / area_ : 0; }
  double width() const { return width_ / area_; }

 private:
  double sum_ = 0;
  double width_ = 0;
  double area_ = 0;
};

double slip_speed(const Snapshot& snapshot, int dimensions, Int3 cell, const VectorExpression& wall, const Point& point,
                  int skipped_axis) {
  Point slip{};
  for (int c = 0; c < dimensions; ++c)
    slip[c] = c == skipped_axis ? 0 : snapshot.centred(c, cell) - wall[c](point, snapshot.clock.time, snapshot.inputs);
  return norm(slip);
}

MeanYPlus on_face(const Problem& problem, const Snapshot& snapshot, int face) {
  const Grid& grid = problem.grid;
  const int d = axis_of(face);
  MeanYPlus mean;
  for_each_in(grid.cells_beside(face), [&](Int3 at) {
    if (!snapshot.holds(at)) return;
    const Face& part = problem.part(problem.part_at(face, d, at));
    if (part.kind != FaceKind::wall || (snapshot.solid && snapshot.solid->mask.owner(Mask::centres, at) != 0)) return;
    const double width = grid.axes[d].width(at[d]);
    mean.add(grid.cell_volume(at) / width,
             slip_speed(snapshot, grid.dimensions(), at, part.velocity, grid.on_face(face, at), d), width,
             problem.viscosity);
  });
  return mean;
}

/// From the fluid centres beside the lines that the surfaces cut. Each lies half a cell from the wall on average.
std::vector<MeanYPlus> on_bodies(const Problem& problem, const Snapshot& snapshot) {
  const BodyGeometry& solid = *snapshot.solid;
  const Mask& mask = solid.mask;
  std::vector<MeanYPlus> means(problem.bodies.size());
  for (const WallLink& link : solid.links) {
    const Int3 at = link.face.at;
    if (link.axis == link.face.c || !mask.is_inner(link.face) || mask.owner(Mask::centres, at) != 0 ||
        !snapshot.holds(at))
      continue;
    means[link.body].add(mask.area(link.face, link.axis),
                         slip_speed(snapshot, mask.dimensions(), at, problem.bodies[link.body].surface_velocity,
                                    solid.wall_position(link), -1),
                         mask.width(link.axis, at[link.axis]), problem.viscosity);
  }
  return means;
}

}  // namespace

std::vector<std::string> wall_warnings(const Problem& problem, const Snapshot& snapshot, const Ranks& ranks) {
  constexpr double sublayer = 8;  // there the linear law falls a sixth short of the true friction
  if (problem.viscosity == 0 || problem.turbulence.models_walls) return {};
  std::vector<std::string> warnings;
  const auto judge = [&](const std::string& name, const MeanYPlus& own, const std::string& remedy) {
    const MeanYPlus mean = own.over(ranks);
    if (!(mean.value() > sublayer)) return;
    const double refinement = 2 * mean.value() / sublayer;
    warnings.push_back(fmt::format(
        "warning: the first cells on {} lie at y+ = {:.2g} on average, beyond the viscous sublayer, so its friction "
        "and heat transfer are wrong; {}",
        name, mean.value(),
        remedy.empty() && refinement > most_refinement
            ? "only a far finer grid would resolve it, so set `turbulence.walls: modelled`"
            : fmt::format("make the cells there thinner than {:.2g}{}, or set `turbulence.walls: modelled`",
                          mean.width() / refinement, remedy)));
  };
  for (int face = 0; face < 2 * problem.grid.dimensions(); ++face) {
    if (problem.has_wall_on(face))
      judge(face_names[face], on_face(problem, snapshot, face),
            fmt::format(" with domain.{}.stretch", axis_names[axis_of(face)]));
  }
  if (!snapshot.solid) return warnings;
  const std::vector<MeanYPlus> bodies = on_bodies(problem, snapshot);
  for (std::size_t body = 0; body < bodies.size(); ++body) judge(problem.bodies[body].name, bodies[body], "");
  return warnings;
}

}  // namespace millrace
