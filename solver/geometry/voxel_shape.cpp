// An image as a shape. Its steps stand for a smooth surface, and taken as they are would add several per cent to a
// grain's drag. So the surface lies where the voxels' trilinear interpolation is one half, which leaves flat walls in
// place. A corner stays sharp if the voxels around it come in blocks of two or more.
#include "solver/geometry/shape.hpp"

namespace millrace {
namespace {

class VoxelShape final : public Shape {
 public:
  VoxelShape(Voxels voxels, const VoxelForm& form, const Placement& placement, const Problem& problem)
      : voxels_(std::move(voxels)), origin_(form.origin), spacing_(form.spacing), placement_(placement) {
    if (voxels_.dimensions == 2) origin_[2] = -spacing_[2] / 2;
    for (int d = 0; d < voxels_.dimensions; ++d) {
      const Point side = corner(along(d, voxels_.count[d])) - corner({});
      for (int e = 0; e < voxels_.dimensions; ++e) {
        const double period = problem.grid.axes[e].length();
        repeats_[d] |= problem.is_periodic(e) && std::abs(std::abs(side[e]) - period) < 1e-6 * period;
      }
    }
    for_each_index(voxels_.count + Int3{1, 1, 1}, [&](Int3 node) { add_node(node); });
  }

  /// Walks through the cubes that the line meets.
  Spans spans(int axis, const Point& point) const override {
    Line line{placement_.undo(point) - origin_, placement_.undo_turn(unit_vector(axis))};
    Interval within{-Bounds::far, Bounds::far};
    for (int d = 0; d < 3; ++d) {
      const double start = line.start[d] /= spacing_[d];
      const double slope = line.slope[d] /= spacing_[d] * placement_.scale();
      if (slope == 0 && !(start >= 0 && start < voxels_.count[d])) return {};
      if (slope == 0) continue;
      const auto [enters, leaves] = std::minmax({-start / slope, (voxels_.count[d] - start) / slope});
      within = {std::max(within.low, enters), std::min(within.high, leaves)};
    }
    if (!(within.low < within.high)) return {};
    Int3 node{};
    for (int d = 0; d < 3; ++d) node[d] = static_cast<int>(std::lround(line(within.low)[d]));
    const auto leaves_at = [&](int d) {
      return line.slope[d] == 0 ? Bounds::far
                                : (node[d] + std::copysign(0.5, line.slope[d]) - line.start[d]) / line.slope[d];
    };
    Spans spans;
    for (double from = within.low; from < within.high;) {
      const Point ends{leaves_at(0), leaves_at(1), leaves_at(2)};
      const auto d = std::ranges::min_element(ends) - ends.begin();
      add_spans(line, node, {from, std::min(ends[d], within.high)}, spans);
      from = std::max(from, ends[d]);
      node[d] += line.slope[d] > 0 ? 1 : -1;
    }
    for (Interval& span : spans) span = {span.low + point[axis], span.high + point[axis]};
    return spans;
  }

  /// Shows the steps. Neighbouring sides in a row make one rectangle.
  Mesh surface() const override {
    Mesh mesh;
    for (int side = 0; side < 2 * voxels_.dimensions; ++side) {
      const int d = axis_of(side);
      const int row = d == 0 ? 1 : 0;
      const auto is_wet = [&](Int3 at) {
        return voxels_.is_solid(at) && !voxels_.is_solid(at + along(d, is_high(side) ? 1 : -1));
      };
      for_each_index(voxels_.count, [&](Int3 at) {
        if (!is_wet(at) || is_wet(at + along(row, -1))) return;
        Int3 extent{1, 1, 1};
        while (is_wet(at + along(row, extent[row]))) ++extent[row];
        const int a = (d + (is_high(side) ? 1 : 2)) % 3;
        const Int3 first = along(a, extent[a]);
        const Int3 second = along(3 - d - a, extent[3 - d - a]);
        const auto number = static_cast<int>(mesh.vertices.size());
        for (const Int3 shift : {Int3{}, first, first + second, second})
          mesh.vertices.push_back(corner(at + along(d, is_high(side) ? 1 : 0) + shift));
        mesh.triangles.insert(mesh.triangles.end(),
                              {{number, number + 1, number + 2}, {number, number + 2, number + 3}});
      });
    }
    return mesh;
  }

 private:
  /// In voxels from the image's low corner.
  struct Line {
    Point start;
    Point slope;

    Point operator()(double t) const { return start + t * slope; }
  };

  /// The cube around a node, where eight voxels meet, reaches to their centres.
  std::size_t number(Int3 node) const {
    return (static_cast<std::size_t>(node[2]) * (voxels_.count[1] + 1) + node[1]) * (voxels_.count[0] + 1) + node[0];
  }

  /// Beyond its ends the image repeats, or goes on as it ends.
  bool is_solid_around(Int3 at) const {
    for (int d = 0; d < 3; ++d) {
      const int count = voxels_.count[d];
      if (at[d] < 0 || at[d] >= count)
        at[d] = repeats_[d] ? (at[d] + 2 * count) % count : std::clamp(at[d], 0, count - 1);
    }
    return voxels_.solid[voxels_.number(at)];
  }

  void add_node(Int3 node) {
    int bits = 0;
    for_each_index({2, 2, 2}, [&](Int3 at) {
      bits |= static_cast<int>(is_solid_around(node + at + Int3{-1, -1, -1})) << (at[0] + 2 * at[1] + 4 * at[2]);
    });
    const auto is_set = [&](Int3 at) { return (bits >> (at[0] + 2 * at[1] + 4 * at[2]) & 1) != 0; };
    constexpr Int3 low_sides{0x55, 0x33, 0x0f};
    Int3 depth{};  // along an edge or a wall, what lies further on does not count
    for (int d = 0; d < 3; ++d) depth[d] = (bits & low_sides[d]) == (bits >> (1 << d) & low_sides[d]) ? 1 : 2;
    bool is_sharp = depth[0] + depth[1] + depth[2] > 4;
    for_each_index(is_sharp ? depth + depth : Int3{}, [&](Int3 at) {
      is_sharp &= is_solid_around(node + at + Int3{-depth[0], -depth[1], -depth[2]}) ==
                  is_set({at[0] / depth[0], at[1] / depth[1], at[2] / depth[2]});
    });
    cubes_.push_back(static_cast<std::uint8_t>(bits));
    is_sharp_.push_back(is_sharp);
  }

  bool is_inside(Int3 node, const Point& point) const {
    const int bits = cubes_[number(node)];
    Point high{};
    for (int d = 0; d < 3; ++d)
      high[d] = is_sharp_[number(node)] ? (point[d] >= node[d] ? 1 : 0) : point[d] - node[d] + 0.5;
    const auto along_x = [&](int first) {
      return (bits >> first & 1) + high[0] * ((bits >> (first + 1) & 1) - (bits >> first & 1));
    };
    const auto along_y = [&](int first) { return along_x(first) + high[1] * (along_x(first + 2) - along_x(first)); };
    return along_y(0) + high[2] * (along_y(4) - along_y(0)) > 0.5;
  }

  /// For the part of the line in one cube.
  void add_spans(const Line& line, Int3 node, Interval part, Spans& spans) const {
    constexpr int pieces = 4;
    constexpr int halvings = 30;
    const auto add = [&](double low, double high) {
      if (spans.empty() || spans.back().high < low) spans.push_back({low, high});
      spans.back().high = high;
    };
    if (!(part.low < part.high) || cubes_[number(node)] == 0) return;
    if (cubes_[number(node)] == all_solid) return add(part.low, part.high);
    for (int i = 0; i < pieces; ++i) {
      const double low = std::lerp(part.low, part.high, 1.0 * i / pieces);
      const double high = std::lerp(part.low, part.high, (i + 1.0) / pieces);
      const bool starts_inside = is_inside(node, line(low));
      if (starts_inside == is_inside(node, line(high))) {
        if (starts_inside) add(low, high);
        continue;
      }
      Interval edge{low, high};
      for (int round = 0; round < halvings; ++round) {
        const double middle = (edge.low + edge.high) / 2;
        (is_inside(node, line(middle)) == starts_inside ? edge.low : edge.high) = middle;
      }
      starts_inside ? add(low, edge.high) : add(edge.low, high);
    }
  }

  Point corner(Int3 at) const {
    return placement_(origin_ + Point{at[0] * spacing_[0], at[1] * spacing_[1], at[2] * spacing_[2]});
  }

  static constexpr int all_solid = 0xff;

  Voxels voxels_;
  Point origin_;
  Point spacing_;
  Placement placement_;
  std::array<bool, 3> repeats_{};
  std::vector<std::uint8_t> cubes_;  ///< a bit for each of a node's voxels
  std::vector<bool> is_sharp_;
};

}  // namespace

std::unique_ptr<Shape> make_voxel_shape(Voxels voxels, const VoxelForm& form, const Placement& placement,
                                        const Problem& problem) {
  return std::make_unique<VoxelShape>(std::move(voxels), form, placement, problem);
}

}  // namespace millrace
