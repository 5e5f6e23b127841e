#include "solver/geometry/body_geometry.hpp"

#include <fmt/format.h>

#include <span>
#include <tuple>

#include "solver/case/sampling.hpp"
#include "solver/error.hpp"
#include "solver/geometry/courses.hpp"
#include "solver/runtime/cores.hpp"

namespace millrace {
namespace {

[[noreturn]] void refuse_placement(const Body& body, const Bounds& bounds, const Grid& grid, const std::string& fault) {
  const bool mesh = std::holds_alternative<MeshForm>(body.form);
  throw InputError(fmt::format(
      "{}: {}, and the box spans {}.{}", fault,
      bounds.is_empty() ? "it has no surface there" : "it spans " + to_text(bounds, grid.dimensions()),
      to_text(grid.bounds(), grid.dimensions()),
      mesh ? " If the file is in other units, set scale: 0.001 takes millimetres to metres, and 1 confirms the size."
           : ""));
}

/// Whether laying the bodies will take more than a second or two.
bool is_long_work(const Problem& problem) {
  constexpr std::size_t many_cells = 10000000;
  constexpr std::uintmax_t many_bytes = 20000000;
  return problem.grid.cell_count() > many_cells || std::ranges::any_of(problem.bodies, [](const Body& body) {
           std::error_code absent;
           return std::filesystem::file_size(body.file(), absent) > many_bytes && !absent;
         });
}

void add_body(BodyGeometry& solid, const Body& body, const Laying& laying) {
  constexpr double largest_unconfirmed_size = 3;
  const Grid& grid = solid.problem.grid;
  if (!body.file().empty()) laying.progress("reading " + body.file().string());
  const Bounds& bounds = solid.bodies.emplace_back(body, solid.problem).bounds();
  solid.findings.emplace_back();
  const bool oversized =
      !bounds.is_empty() && norm(bounds.size()) > largest_unconfirmed_size * norm(grid.bounds().size());
  if (std::holds_alternative<MeshForm>(body.form) && !body.scale && oversized)
    refuse_placement(body, bounds, grid, "the mesh is far larger than the box");
  const auto index = static_cast<int>(solid.bodies.size()) - 1;
  if (body.motion) {
    laying.progress("sampling the distance from " + body.name);
    solid.moving.emplace_back(solid.problem, index, solid.bodies.back());
    return;
  }
  const std::size_t earlier_links = solid.links.size();
  laying.progress(fmt::format("laying {} over the grid (body {} of {})", body.name, solid.bodies.size(),
                              solid.problem.bodies.size()));
  if (!cut_body(solid, index, laying)) refuse_placement(body, bounds, grid, "no grid line meets the solid");
  if (solid.links.size() == earlier_links) refuse_placement(body, bounds, grid, "the solid fills the box");
}

/// Keeps the nearest surface in each direction from each point that still moves with the fluid.
void prune_links(BodyGeometry& solid) {
  const Mask& mask = solid.mask;
  std::erase_if(solid.links, [&](const WallLink& link) {
    return !mask.is_passage(link.face) || (link.axis == link.face.c && !mask.is_inner(link.face));
  });
  const auto direction = [](const WallLink& link) { return std::tuple(link.face, link.axis, link.side); };
  for (std::vector<WallLink>* links : {&solid.links, &solid.centre_links}) {
    std::ranges::sort(*links, {},
                      [&](const WallLink& link) { return std::tuple(direction(link), link.distance, link.body); });
    links->erase(std::ranges::unique(*links, {}, direction).begin(), links->end());
  }
}

/// A flux sits on a cell's centre or edge, and acts on the two or four points around it.
int sides_shared_with_fluid(const Mask& mask, FaceIndex face) {
  const auto [c, at] = face;
  int sides = 0;
  for (int side = 0; side < 2 * mask.dimensions(); ++side) {
    const int d = axis_of(side);
    const FaceIndex next{c, at + along(d, is_high(side) ? 1 : -1)};
    if (d != c && !mask.is_inner(face)) {
      sides |= static_cast<int>(mask.exists(c, next.at) && mask.is_passage(next)) << side;  // on a pressure face
      continue;
    }
    const Int3 edge = at + along(d, is_high(side) ? 0 : -1);
    const bool shared =
        mask.is_fluid(next) || (d != c && (mask.is_fluid({d, edge}) || mask.is_fluid({d, edge + along(c)})));
    sides |= static_cast<int>(shared) << side;
  }
  return sides;
}

void find_contacts(BodyGeometry& solid) {
  const Mask& mask = solid.mask;
  mask.for_each_solid_face([&](FaceIndex face, Owner owner) {
    const int sides = sides_shared_with_fluid(mask, face);
    const bool is_read =
        sides != 0 || is_open(mask.kind(face)) || mask.is_active(face.at) || mask.is_active(face.at + along(face.c));
    if (is_read) solid.contacts.push_back({face, sides, owner - 1});
  });
}

void sample_surfaces(BodyGeometry& solid, double end) {
  const int dimensions = solid.mask.dimensions();
  const std::vector<double> times = sampling_times(solid.problem, end, true);
  for (const WallLink& link : solid.links) {
    const Body& body = solid.problem.bodies[link.body];
    if (is_zero(body.surface_velocity)) continue;
    const Point point = solid.wall_position(link);
    for (const double time : std::span(times).first(depends_on_time(body.surface_velocity) ? times.size() : 1)) {
      double cfl_rate = 0;
      for (int c = 0; c < dimensions; ++c) {
        const double value = std::abs(body.surface_velocity[c](point, time));
        cfl_rate += value / solid.mask.width(c, link.face.at[c]);
        solid.surface_velocity = std::max(solid.surface_velocity, value);
      }
      if (!std::isfinite(cfl_rate)) {
        throw InputError(fmt::format("bodies.{}.surface_velocity is not finite at {}, t = {:g}", body.name,
                                     to_text(point, dimensions), time));
      }
      solid.surface_cfl_rate = std::max(solid.surface_cfl_rate, cfl_rate);
    }
  }
}

}  // namespace

BodyGeometry::BodyGeometry(const Case& setup, const Laying& laying)
    : problem(setup.problem),
      links_centres(
          !problem.scalars.empty() ||
          std::ranges::any_of(setup.output.monitors, [](const Monitor& one) { return one.boundary >= face_count; })),
      mask(problem) {
  Laying work{laying.threads > 0 ? laying.threads : offered_threads(), laying.progress, laying.ranks};
  if (!work.progress || !is_long_work(problem)) work.progress = [](const std::string&) {};
  for (const Body& body : problem.bodies) {
    try {
      add_body(*this, body, work);
    } catch (const InputError& error) {
      throw InputError(fmt::format("bodies.{}: {}", body.name, error.what()));
    }
  }
  if (problem.turbulence.models_walls) {
    work.progress("finding the apertures");
    find_apertures(*this, work.threads);
  }
  const bool has_free =
      std::ranges::any_of(moving, [&](const RigidShape& one) { return problem.motion(one.body).free != 0; });
  for (int body = 0; body < std::ssize(bodies); ++body) {
    add_jets(*this, body);
    if (has_free && !problem.bodies[body].motion) obstacles.emplace_back(problem, body, bodies[body]);
  }
  work.progress("finding the regions of fluid");
  find_regions(*this, setup.time.end);
  std::erase_if(cut_faces, [&](const auto& entry) { return mask.owner(entry.first.c, entry.first.at) != 0; });
  find_covered_openings(*this);
  prune_links(*this);
  find_contacts(*this);
  sample_surfaces(*this, setup.time.end);
  follow_courses(*this, setup.time);
}

const RigidShape* BodyGeometry::moving_shape(int body) const {
  const auto found = std::ranges::find(moving, body, &RigidShape::body);
  return found != moving.end() ? &*found : nullptr;
}

std::uint32_t BodyGeometry::digest() const {
  std::uint32_t hash = mask.digest();
  for (const RigidShape& shape : moving) {
    for (const float distance : shape.lattice.values()) hash = Mask::mix(hash, distance < 0 ? 1 : 0);
  }
  return hash;
}

Point BodyGeometry::centre(int body) const {
  const std::optional<Reference>& reference = problem.bodies[body].reference;
  if (reference && reference->center) return *reference->center;
  return (bodies[body].bounds().is_empty() ? problem.grid.bounds() : bodies[body].bounds()).middle();
}

std::shared_ptr<const BodyGeometry> build_geometry(const Case& setup, const Laying& laying) {
  constexpr std::size_t most_cells = std::size_t{1} << 30;  // multigrid and moving bodies number them with ints
  if (setup.problem.bodies.empty()) return nullptr;
  if (setup.problem.grid.cell_count() > most_cells * laying.ranks->count)
    throw InputError(fmt::format("bodies: with bodies, a rank may have at most {} cells; use more ranks", most_cells));
  return std::make_shared<const BodyGeometry>(setup, laying);
}

}  // namespace millrace
