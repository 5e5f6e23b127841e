#include "solver/step/implicit_viscosity.hpp"
#include "solver/step/lists.hpp"

namespace millrace {
namespace {

/// What a neighbour that is not fluid adds to the diagonal, in units of a tie.
double fixed_neighbour_weight(const Problem& problem, const Mask& mask, FaceIndex face, int side) {
  const FaceIndex next{face.c, face.at + along(axis_of(side), is_high(side) ? 1 : -1)};
  if (!mask.exists(next.c, next.at))
    return is_prescribed(problem.part(problem.part_at(side, face.c, face.at)).kind) ? 2 : 0;
  return mask.is_passage(next) ? 0 : 1;
}

}  // namespace

DiffusionMatrix find_viscous_matrix(const Plan& plan, const Layout& layout) {
  const std::optional<Mask> empty = plan.solid != nullptr ? std::nullopt : std::optional(Mask(plan.problem()));
  const Mask& mask = empty ? *empty : plan.solid->mask;
  const Renumbering to_solver{plan.order, layout};
  const std::size_t size = mask.dimensions() * layout.size;
  DiffusionMatrix matrix{mask.dimensions(), std::vector<CellFlags>(size), std::vector<double>(size)};
  const auto index = [&](FaceIndex face) { return layout.origin + to_solver.offset({face.c, mask.wrap(face.at)}); };
  const auto strength = [&](FaceIndex face, int d, int sign) {
    return 1 / (mask.gap(face.c, d, face.at[d], sign) * mask.length(face, d));
  };

  const auto is_own = [&](FaceIndex face) { return mask.is_fluid(face) && to_solver.owns(face.at); };
  const auto connect = [&](FaceIndex face) {
    if (!is_own(face)) return;
    int sides = 0;
    for (int side = 0; side < 2 * mask.dimensions(); ++side) {
      const int sign = is_high(side) ? 1 : -1;
      if (mask.is_fluid({face.c, mask.wrap(face.at + along(axis_of(side), sign))})) {
        sides |= 1 << side;
      } else {
        matrix.diagonal[index(face)] +=
            fixed_neighbour_weight(plan.problem(), mask, face, side) * strength(face, axis_of(side), sign);
      }
    }
    matrix.neighbours[index(face)].bits = to_solver.sides(sides);
  };
  for (int c = 0; c < mask.dimensions(); ++c)
    for_each_in(to_solver.own(mask.dimensions()), [&](Int3 at) { connect({c, at}); });
  if (plan.solid == nullptr) return matrix;

  // A thin part may lie between two fluid points.
  const auto unlink = [&](FaceIndex face, int d, int sign) {
    const int bit = face_of(to_solver.axis(d), sign > 0);
    if (!is_own(face) || !matrix.neighbours[index(face)].has(bit)) return;
    matrix.neighbours[index(face)].bits ^= 1 << bit;
    matrix.diagonal[index(face)] += strength(face, d, sign);
  };
  for (const WallLink& link : plan.solid->links) {
    if (!mask.is_fluid(link.face)) continue;
    unlink(link.face, link.axis, link.side);
    unlink({link.face.c, mask.wrap(link.face.at + along(link.axis, link.side))}, link.axis, -link.side);
    if (!is_own(link.face)) continue;
    matrix.diagonal[index(link.face)] +=
        1 / (link.distance * mask.length(link.face, link.axis)) - strength(link.face, link.axis, link.side);
  }
  return matrix;
}

}  // namespace millrace
