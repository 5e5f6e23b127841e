// A body as motion needs it: its distance, its volume's moments, and points on its surface. A fixed body has the first
// too, if free ones might meet it.
#pragma once

#include "kernels/motion/rigid.hpp"
#include "solver/geometry/distance_lattice.hpp"

namespace millrace {

/// All is as the body was placed. Its volume is the part in the box.
class RigidShape {
 public:
  /// Throws InputError.
  RigidShape(const Problem& problem, int index, const PlacedBody& placed);

  int body;  ///< its place in the case
  int dimensions;
  Point periods;  ///< of the box; 0 along an axis that is not periodic
  Bounds bounds;
  std::array<bool, 3> passes_through;  ///< the box, along that axis
  Interval cells;                      ///< the least and the greatest spacing of the grid around it
  DistanceLattice lattice;

  // Of a moving one.
  std::optional<Point> thickened;  ///< see DistanceLattice::thicken()
  double volume = 0;
  double area = 0;
  Point centroid{};
  std::array<Point, 3> inertia{};  ///< at unit density
  Point pivot{};
  std::vector<Point> outposts;  ///< spread over its surface, with its corners among them

  DistanceField field() const;
  /// Where the pose takes a point of it.
  Point moved(const Rigid& rigid, const Point& point) const {
    return pivot + rigid.travel.linear + rigid.turn(point - pivot);
  }
  /// Of a point of the box, from its nearest image in that pose.
  double distance(const Rigid& rigid, const Point& point) const;
  /// Calls `visit(at)` for the cells whose centres are within `margin` of it, or inside.
  void for_each_cell(const Rigid& rigid, const Grid& grid, double margin, const std::function<void(Int3)>& visit) const;
  /// The same pose, with the body's middle in the box along periodic axes.
  Rigid wrapped(Rigid rigid, const Grid& grid) const;

 private:
  void measure(const Grid& grid, const PlacedBody& placed);
  void choose_outposts();
};

/// What is free stays as it starts.
Rigid prescribed_pose(const Motion& motion, double time);

}  // namespace millrace
