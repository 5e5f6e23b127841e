#include "solver/flow/lists.hpp"
#include "solver/flow/viscosity.hpp"

namespace millrace {
namespace {

/// What a neighbour that is not fluid adds to the diagonal, in units of a tie.
double fixed_ties(const Problem& problem, const Mask& mask, FaceIndex face, int side) {
  const FaceIndex next{face.c, face.at + along(axis_of(side), is_high(side) ? 1 : -1)};
  if (!mask.exists(next.c, next.at))
    return is_prescribed(problem.part(problem.part_at(side, face.c, face.at)).kind) ? 2 : 0;
  return mask.is_passage(next) ? 0 : 1;
}

}  // namespace

Ties find_velocity_ties(const Scene& scene, const Layout& layout) {
  const std::optional<Mask> empty = scene.solid != nullptr ? std::nullopt : std::optional(Mask(scene.problem));
  const Mask& mask = empty ? *empty : scene.solid->mask;
  const Renumbering to_solver{scene.order, layout};
  const std::size_t size = mask.dimensions() * layout.size;
  Ties ties{mask.dimensions(), std::vector<Openings>(size), std::vector<double>(size)};
  const auto index = [&](FaceIndex face) { return layout.origin + to_solver.offset({face.c, mask.wrap(face.at)}); };
  const auto strength = [&](FaceIndex face, int d, int sign) {
    return 1 / (mask.gap(face.c, d, face.at[d], sign) * mask.length(face, d));
  };

  const auto is_own = [&](FaceIndex face) { return mask.is_fluid(face) && to_solver.owns(face.at); };
  const auto tie = [&](FaceIndex face) {
    if (!is_own(face)) return;
    int sides = 0;
    for (int side = 0; side < 2 * mask.dimensions(); ++side) {
      const int sign = is_high(side) ? 1 : -1;
      if (mask.is_fluid({face.c, mask.wrap(face.at + along(axis_of(side), sign))})) {
        sides |= 1 << side;
      } else {
        ties.excess[index(face)] += fixed_ties(scene.problem, mask, face, side) * strength(face, axis_of(side), sign);
      }
    }
    ties.sides[index(face)].bits = to_solver.sides(sides);
  };
  for (int c = 0; c < mask.dimensions(); ++c)
    for_each_in(to_solver.own(mask.dimensions()), [&](Int3 at) { tie({c, at}); });
  if (scene.solid == nullptr) return ties;

  // A thin part may lie between two fluid points.
  const auto untie = [&](FaceIndex face, int d, int sign) {
    const int bit = face_of(to_solver.axis(d), sign > 0);
    if (!is_own(face) || !ties.sides[index(face)].has(bit)) return;
    ties.sides[index(face)].bits ^= 1 << bit;
    ties.excess[index(face)] += strength(face, d, sign);
  };
  for (const WallLink& link : scene.solid->links) {
    if (!mask.is_fluid(link.face)) continue;
    untie(link.face, link.axis, link.side);
    untie({link.face.c, mask.wrap(link.face.at + along(link.axis, link.side))}, link.axis, -link.side);
    if (!is_own(link.face)) continue;
    ties.excess[index(link.face)] +=
        1 / (link.distance * mask.length(link.face, link.axis)) - strength(link.face, link.axis, link.side);
  }
  return ties;
}

}  // namespace millrace
