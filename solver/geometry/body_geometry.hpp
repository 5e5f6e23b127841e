// The bodies as the grid sees them, in the case's own order of axes. docs/numerics.md gives the scheme.
#pragma once

#include <functional>
#include <map>

#include "solver/geometry/mask.hpp"
#include "solver/geometry/rigid_shape.hpp"
#include "solver/runtime/ranks.hpp"

namespace millrace {

/// The surface lies between a fluid point and its neighbour along an axis.
struct WallLink {
  FaceIndex face;
  int axis;
  int side;  ///< -1 or 1
  double distance;
  int body;
};

/// A solid point that the fluid's stencil reads.
struct Contact {
  FaceIndex face;
  int sides;  ///< bit face_of(d, high): momentum crosses that side of the point's volume to or from the fluid
  int body;
};

/// A face through which a prescribed or convected flux enters or leaves a region.
struct Port {
  FaceIndex face;
  double outward_area;
  bool adjusted;  ///< takes its share of the net flux
};

/// The ways out of one region.
struct Exits {
  std::vector<FaceIndex> outflow;
  bool has_pressure_face;
};

/// Occurrences of something, and the place of the first.
struct Finding {
  std::size_t count = 0;
  Point place{};

  void add(const Point& point) { place = count++ == 0 ? point : place; }
};

struct BodyFindings {
  Finding thin;     ///< faces closed to stop a leak through a part under a cell thick
  Finding pockets;  ///< of fluid, sealed off and made solid
};

/// For the long work of laying bodies over the grid.
struct Laying {
  int threads = 0;  ///< 0 takes what OpenMP offers
  /// Gets a line as each part of it begins, if there is much to do. May be empty.
  std::function<void(const std::string&)> progress{};
  const Ranks* ranks = &single_rank();  ///< that share it, and must all take part
};

/// Where a surface crosses a cell's edges.
struct CellCut {
  Point middle;  ///< of those crossings
  int body;
  bool is_simple;  ///< the cell's fluid is all on one side of the surface
};

struct BodyGeometry {
  /// Throws InputError if a body cannot be read, is out of all proportion, leaves no fluid, or blocks an inflow.
  explicit BodyGeometry(const Case& setup, const Laying& laying = {});

  Problem problem;           ///< its jets are part of their bodies' surface velocities
  const bool links_centres;  ///< for scalars, and for monitors on bodies
  std::vector<PlacedBody> bodies;
  std::vector<BodyFindings> findings;
  Mask mask;
  std::vector<WallLink> links;         ///< sorted by point
  std::vector<WallLink> centre_links;  ///< the same from the cells' centres
  std::vector<Contact> contacts;
  std::vector<std::vector<Port>> regions;     ///< those whose flux must be balanced
  std::vector<Exits> exits;                   ///< of those with an outflow
  std::vector<std::string> covered_openings;  ///< warnings of open faces and patches that bodies close
  double surface_cfl_rate = 0;                ///< the Courant number per unit time that the surfaces prescribe
  double surface_velocity = 0;                ///< their largest component

  // The mask and its lists know nothing of the moving bodies.
  std::vector<RigidShape> moving;
  std::vector<RigidShape> obstacles;  ///< the fixed bodies, if any body is free

  // With modelled walls.
  std::map<FaceIndex, std::uint8_t> cut_faces;  ///< the apertures, as Apertures has them, of faces that are not whole
  std::map<Int3, CellCut> cut_cells;

  /// In the same units. A ghost has that of its periodic image, or else of the nearest point.
  int aperture(FaceIndex face) const;

  Point wall_position(const WallLink& link) const {
    return bodies[link.body].unwrapped(mask.position(link.face.c, link.face.at) +
                                       link.side * link.distance * unit_vector(link.axis));
  }

  Point position(FaceIndex face, int body) const { return bodies[body].unwrapped(mask.position(face.c, face.at)); }

  /// About which the body's moments are taken.
  Point centre(int body) const;

  /// Null for a body at rest.
  const RigidShape* moving_shape(int body) const;

  /// Tells geometries apart, to notice a changed file on a resume.
  std::uint32_t digest() const;
};

/// Null for a case without bodies.
std::shared_ptr<const BodyGeometry> build_geometry(const Case& setup, const Laying& laying);

/// Marks the body's points, and adds a link wherever its surface is. Returns whether the grid sees it at all.
bool cut_body(BodyGeometry& solid, int body, const Laying& laying);

/// Finds the open share of each face that a surface cuts, and opens those whose middle is solid but not all the rest.
void find_apertures(BodyGeometry& solid, int threads);

/// Adds the body's jets to its surface velocity.
void add_jets(BodyGeometry& solid, int index);

/// Makes sealed pockets solid, and finds the ports of the regions that remain.
void find_regions(BodyGeometry& solid, double end);

/// Notes the open faces and patches that bodies close. Throws InputError if they close an inflow and all others.
void find_covered_openings(BodyGeometry& solid);

}  // namespace millrace
