// Which body, if any, holds each point of the staggered grid.
#pragma once

#include "solver/case/case.hpp"
#include "solver/geometry/runs.hpp"

namespace millrace {

/// A point of velocity component `c`, indexed as in kernels/grid/geometry.hpp.
struct FaceIndex {
  int c;
  Int3 at;

  auto operator<=>(const FaceIndex&) const = default;
};

/// A run and its row, as ranks pass it on.
struct PlacedRun {
  int c;
  std::size_t row;
  Run run;
};

class Mask {
 public:
  /// In place of a component: the cells' centres.
  static constexpr int centres = 3;

  explicit Mask(const Problem& problem) : problem_(problem), grid_(problem.grid), cells_(grid_.cells()) {
    for (int d = 0; d < dimensions(); ++d) periodic_[d] = problem.is_periodic(d);
    const std::size_t size = row_of(cells_ + Int3{-1, -1, -1}) + 1;
    for (int c = 0; c <= centres; ++c) owners_[c].resize(c < dimensions() || c == centres ? size : 0);
  }

  const Grid& grid() const { return grid_; }
  int dimensions() const { return grid_.dimensions(); }
  bool is_periodic(int d) const { return periodic_[d]; }

  /// The lowest index along d of a point of kind c.
  int first(int c, int d) const { return c == d && !periodic_[d] ? -1 : 0; }

  Int3 wrap(Int3 at) const {
    for (int d = 0; d < 3; ++d) {
      if (periodic_[d] && (at[d] < 0 || at[d] >= cells_[d])) at[d] += at[d] < 0 ? cells_[d] : -cells_[d];
    }
    return at;
  }

  /// False for a ghost, unless it is a periodic image.
  bool exists(int c, Int3 at) const {
    for (int d = 0; d < 3; ++d) {
      if (!periodic_[d] && (at[d] < first(c, d) || at[d] >= cells_[d])) return false;
    }
    return true;
  }

  /// Of a point on the box.
  const Face& condition(FaceIndex face) const {
    return problem_.part(problem_.part_at(face_of(face.c, face.at[face.c] >= 0), face.c, face.at));
  }
  /// The kind of the box's face on which the point lies; `periodic` for all points inside.
  FaceKind kind(FaceIndex face) const {
    const int i = face.at[face.c];
    return i < 0 || i == cells_[face.c] - 1 ? condition(face).kind : FaceKind::periodic;
  }

  bool is_inner(FaceIndex face) const { return kind(face) == FaceKind::periodic; }

  Owner owner(int c, Int3 at) const {
    at = wrap(at);
    return row(c, at).owner(at[0]);
  }
  /// Takes those of `count` points along x that have no owner yet.
  void claim(int c, Int3 at, Owner body, int count = 1) {
    at = wrap(at);
    if (body != 0) owners_[c][row_of(at)].claim({at[0], at[0] + count, body});
  }
  void claim(const PlacedRun& placed) { owners_[placed.c][placed.row].claim(placed.run); }

  void release(FaceIndex face) { owners_[face.c][row_of(face.at)].release(face.at[0]); }

  std::vector<PlacedRun> runs_of(Owner body) const {
    std::vector<PlacedRun> found;
    for (int c = 0; c <= centres; ++c) {
      for (std::size_t number = 0; number < owners_[c].size(); ++number) {
        for (const Run& run : owners_[c][number]) {
          if (run.owner == body) found.push_back({c, number, run});
        }
      }
    }
    return found;
  }

  /// A quick test that most cells pass: it is away from the faces of the box, and all its own points are fluid.
  bool is_clear(Int3 at) const {
    for (int c = 0, count = dimensions(); c < count; ++c) {
      if (at[c] < 1 || at[c] > cells_[c] - 2) return false;
    }
    return all_points_of(at, [&](int c, Int3 point) { return row(c, point).owner(point[0]) == 0; });
  }

  /// Whether all the cell's points are solid.
  bool is_buried(Int3 at) const {
    return all_points_of(at, [&](int c, Int3 point) { return owner(c, point) != 0; });
  }

  /// How many cells along x, from this one on, have its owners at all their points. Those at the row's ends stand
  /// alone.
  int alike(Int3 at) const {
    int count = at[0] == 0 ? 1 : std::max(1, cells_[0] - 1 - at[0]);
    all_points_of(at, [&](int c, Int3 point) {
      count = std::min(count, row(c, wrap(point)).alike(point[0]));
      return count > 1;
    });
    return count;
  }

  /// Whether the point obeys the momentum equation.
  bool is_fluid(FaceIndex face) const {
    return exists(face.c, face.at) && is_inner(face) && owner(face.c, face.at) == 0;
  }

  /// Whether the pressure moves the point.
  bool is_passage(FaceIndex face) const {
    return owner(face.c, face.at) == 0 && (is_inner(face) || kind(face) == FaceKind::pressure);
  }

  /// Whether the cell has a pressure: one of its faces is a passage, though its centre may be solid.
  bool is_active(Int3 at) const {
    if (is_clear(at)) return true;
    if (!exists(centres, at)) return false;
    at = wrap(at);
    for (int c = 0; c < dimensions(); ++c) {
      if (is_passage({c, at}) || is_passage({c, at + along(c, -1)})) return true;
    }
    return false;
  }

  double coordinate(int c, int d, int i) const {
    return c == d ? grid_.axes[d].faces()[i + 1] : grid_.axes[d].centre(i);
  }

  Point position(int c, Int3 at) const {
    Point point{};
    for (int d = 0; d < dimensions(); ++d) point[d] = coordinate(c, d, at[d]);
    return point;
  }

  /// Of cell i along d, ghosts included.
  double width(int d, int i) const {
    return grid_.axes[d].width(periodic_[d] ? (i + cells_[d]) % cells_[d] : std::clamp(i, 0, cells_[d] - 1));
  }

  /// From a point of component c to its neighbour along d, on the side -1 or 1.
  double gap(int c, int d, int i, int side) const {
    return c == d ? width(d, i + (side + 1) / 2) : (width(d, i) + width(d, i + side)) / 2;
  }

  /// Of the volume around a point, along d.
  double length(FaceIndex face, int d) const {
    return (width(d, face.at[d]) + width(d, face.at[d] + (d == face.c ? 1 : 0))) / 2;
  }

  /// Of that volume, across d.
  double area(FaceIndex face, int d) const {
    double product = 1;
    for (int e = 0; e < dimensions(); ++e) product *= e == d ? 1 : length(face, e);
    return product;
  }

  /// Calls `visit(face, owner)` for every solid velocity point, in the grid's order.
  template <class Visit>
  void for_each_solid_face(const Visit& visit) const {
    for (int c = 0; c < dimensions(); ++c) {
      const Int3 low = along(c, first(c, c));
      for_each_in({low, {1, cells_[1] - low[1], cells_[2] - low[2]}}, [&](Int3 at) {
        for (const Run& run : row(c, at)) {
          for (at[0] = run.first; at[0] < run.end; ++at[0]) visit(FaceIndex{c, at}, run.owner);
        }
      });
    }
  }

  /// A round of FNV-1a.
  static std::uint32_t mix(std::uint32_t hash, std::uint32_t value) { return (hash ^ value) * 16777619U; }

  /// Of every point's owner, row by row.
  std::uint32_t digest() const {
    std::vector<std::uint32_t> fluid_factors{1};  // mixing in so many zeros only multiplies
    for (int i = 0; i <= cells_[0]; ++i) fluid_factors.push_back(mix(fluid_factors.back(), 0));
    std::uint32_t hash = 2166136261U;
    for (const std::vector<Runs>& rows : owners_) {
      for (const Runs& runs : rows) {
        int i = -1;
        for (const Run& run : runs) {
          hash *= fluid_factors[run.first - i];
          for (i = run.first; i < run.end; ++i) hash = mix(hash, run.owner);
        }
        hash *= fluid_factors[cells_[0] - i];
      }
    }
    return hash;
  }

 private:
  /// The cell's centre and its faces.
  template <class Test>
  bool all_points_of(Int3 at, const Test& holds) const {
    for (int c = 0, count = dimensions(); c < count; ++c) {
      if (!holds(c, at) || !holds(c, at + along(c, -1))) return false;
    }
    return holds(centres, at);
  }

  const Runs& row(int c, Int3 at) const { return owners_[c][row_of(at)]; }

  std::size_t row_of(Int3 at) const {
    const std::size_t plane = dimensions() == 3 ? at[2] + 1 : 0;
    return plane * (cells_[1] + 1) + at[1] + 1;
  }

  const Problem& problem_;
  const Grid& grid_;
  Int3 cells_;
  std::array<bool, 3> periodic_{};
  std::array<std::vector<Runs>, centres + 1> owners_;  ///< rows along x
};

}  // namespace millrace
