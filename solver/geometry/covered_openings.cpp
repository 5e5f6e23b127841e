// Openings that a body closes, as a pipe does that ends a hair short of the box.
#include <fmt/format.h>

#include "solver/error.hpp"
#include "solver/geometry/body_geometry.hpp"

namespace millrace {
namespace {

struct Cover {
  bool is_whole = true;
  Owner body = 0;
  bool is_thin = false;  ///< somewhere, fluid comes within two cells of the face
};

Cover cover_of(const BodyGeometry& solid, int part) {
  const Problem& problem = solid.problem;
  const int face = problem.face_of_part(part);
  const int c = axis_of(face);
  Cover cover;
  for_each_in(problem.grid.cells_beside(face), [&](Int3 at) {
    if (problem.part_at(face, c, at) != part) return;
    const Owner owner = solid.mask.owner(c, at + along(c, is_high(face) ? 0 : -1));
    cover.is_whole &= owner != 0;
    if (cover.is_thin) return;
    cover.body = owner;
    cover.is_thin = solid.mask.is_active(at) || solid.mask.is_active(at + along(c, is_high(face) ? -1 : 1));
  });
  return cover;
}

}  // namespace

void find_covered_openings(BodyGeometry& solid) {
  const Problem& problem = solid.problem;
  std::string closed_inflow;
  bool is_open_anywhere = false;
  for (int part = 0; part < problem.part_count(); ++part) {
    const FaceKind kind = problem.part(part).kind;
    if (problem.face_of_part(part) >= 2 * problem.grid.dimensions() || !is_open(kind)) continue;
    const Cover cover = cover_of(solid, part);
    is_open_anywhere |= !cover.is_whole;
    if (!cover.is_whole || cover.body == 0 || !(cover.is_thin || kind == FaceKind::inflow)) continue;
    const Body& body = problem.bodies[cover.body - 1];
    if (!is_zero(body.surface_velocity)) continue;
    solid.covered_openings.push_back(fmt::format(
        "{} covers all of {}, so no fluid passes there{}", body.name,
        problem.boundary_name(problem.boundary_of_part(part)),
        cover.is_thin ? "; its passage ends just short of the box, so lengthen it or shorten the box" : ""));
    if (kind == FaceKind::inflow) closed_inflow = solid.covered_openings.back();
  }
  if (!closed_inflow.empty() && !is_open_anywhere) throw InputError("bodies: " + closed_inflow);
}

}  // namespace millrace
