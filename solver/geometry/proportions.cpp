#include "solver/geometry/proportions.hpp"

#include <map>

#include "solver/geometry/stretches.hpp"
#include "solver/grid/groups.hpp"

namespace millrace {
namespace {

/// A body's extent over its thickness: 5 to 7 for a ball, and about length over thickness for a plate.
double slenderness(const BodyGeometry& solid) {
  const Mask& mask = solid.mask;
  std::vector<double> areas(solid.bodies.size());
  std::vector<double> volumes(solid.bodies.size());
  for (const WallLink& link : solid.links) areas[link.body] += mask.area(link.face, link.axis) / mask.dimensions();
  mask.for_each_solid_face([&](FaceIndex face, Owner owner) {
    volumes[owner - 1] += mask.area(face, 0) * mask.length(face, 0) / mask.dimensions();
  });
  double largest = 0;
  for (std::size_t body = 0; body < areas.size(); ++body) {
    const double side = areas[body] / 2;
    if (volumes[body] > 0)
      largest = std::max(largest, std::pow(side, 1.0 / (mask.dimensions() - 1)) * side / volumes[body]);
  }
  return largest;
}

/// Sums over the solid velocity points of one connected solid, and over their sides towards the fluid.
struct Piece {
  double points = 0;
  double sides = 0;
  double volume = 0;
  double area = 0;
  Point origin{};
  Point first_moments{};
  std::array<Point, 3> second_moments{};

  void add(const Point& position, double weight) {
    if (points++ == 0) origin = position;
    const Point arm = position - origin;
    volume += weight;
    first_moments = first_moments + weight * arm;
    for (int d = 0; d < 3; ++d) second_moments[d] = second_moments[d] + weight * arm[d] * arm;
  }

  /// That of a strip with the same spread. In 3D the longest direction does not count, so a long rod is not wide.
  double width(int dimensions) const {
    const auto covariance = [&](int a, int b) {
      return (second_moments[a][b] - first_moments[a] * first_moments[b] / volume) / volume;
    };
    double trace = 0;
    double minors = 0;
    for (int a = 0; a < 3; ++a) {
      const int b = (a + 1) % 3;
      trace += covariance(a, a);
      minors += covariance(a, a) * covariance(b, b) - covariance(a, b) * covariance(a, b);
    }
    return trace > 0 ? std::sqrt(12 * std::max(0.0, dimensions == 3 ? minors / trace : trace)) : 0;
  }
};

std::map<int, Piece> find_pieces(const BodyGeometry& solid) {
  const Mask& mask = solid.mask;
  const Stretches stretches(mask);
  const auto stretch_beside = [&](FaceIndex face, int side) {
    Int3 at = mask.wrap(face.at + along(face.c, side));
    at[face.c] = std::clamp(at[face.c], 0, mask.grid().axes[face.c].cells() - 1);
    return stretches.number(at);
  };
  const auto for_neighbours = [&](FaceIndex face, const auto& visit) {
    for (int side = 0; side < 2 * mask.dimensions(); ++side) {
      const FaceIndex next{face.c, mask.wrap(face.at + along(axis_of(side), is_high(side) ? 1 : -1))};
      if (mask.exists(next.c, next.at)) visit(next, axis_of(side), mask.owner(next.c, next.at) != 0);
    }
  };
  Groups groups(stretches.size());
  mask.for_each_solid_face([&](FaceIndex face, Owner /*owner*/) {
    groups.join(stretch_beside(face, 0), stretch_beside(face, 1));
    for_neighbours(face, [&](FaceIndex next, int /*axis*/, bool is_solid) {
      if (is_solid) groups.join(stretch_beside(face, 0), stretch_beside(next, 0));
    });
  });
  std::map<int, Piece> pieces;
  mask.for_each_solid_face([&](FaceIndex face, Owner owner) {
    Piece& piece = pieces[groups.find(stretch_beside(face, 0))];
    piece.add(solid.position(face, owner - 1), mask.area(face, 0) * mask.length(face, 0));
    for_neighbours(face, [&](FaceIndex /*next*/, int axis, bool is_solid) {
      piece.sides += is_solid ? 0 : 1;
      piece.area += is_solid ? 0 : mask.area(face, axis);
    });
  });
  return pieces;
}

}  // namespace

Proportions find_proportions(const BodyGeometry& solid) {
  constexpr double speck_sides = 100;
  const Mask& mask = solid.mask;
  const Grid& grid = mask.grid();
  Proportions found;
  double fluid_points = static_cast<double>(grid.cell_count()) * grid.dimensions();
  double sides = 0;
  for (const auto& [name, piece] : find_pieces(solid)) {
    fluid_points -= piece.points;
    sides += piece.sides;
    found.flatness = std::max(found.flatness, piece.width(grid.dimensions()) * piece.area / (2 * piece.volume));
    if (piece.sides > speck_sides)
      found.least_thickness = std::min(found.least_thickness, 2 * piece.points / piece.sides);
  }
  found.least_thickness = std::min(found.least_thickness, 2 * fluid_points / std::max(sides, 1.0));

  std::array<std::vector<double>, 3> closed;
  for (int d = 0; d < grid.dimensions(); ++d) closed[d].resize(grid.axes[d].cells() + 1);
  mask.for_each_solid_face([&](FaceIndex face, Owner /*owner*/) {
    double& share = closed[face.c][face.at[face.c] + 1];
    share += mask.area(face, face.c) * grid.axes[face.c].length() / grid.volume();
    found.blockage = std::max(found.blockage, share);
  });
  return found;
}

Preconditioner choose_preconditioner(const BodyGeometry& solid, Preconditioner asked) {
  constexpr double most_for_direct = 12;

  if (asked != Preconditioner::automatic) return asked;
  return slenderness(solid) > most_for_direct ? Preconditioner::multigrid : Preconditioner::direct;
}

}  // namespace millrace
