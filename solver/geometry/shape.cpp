#include "solver/geometry/shape.hpp"

#include <numbers>

namespace millrace {
namespace {

using std::numbers::pi;

/// A sphere if the axis is zero, else a cylinder.
class RoundShape final : public Shape {
 public:
  RoundShape(const Point& centre, double radius, const Point& axis, double half_length)
      : centre_(centre), axis_(axis), radius_(radius), half_length_(half_length) {}

  Spans spans(int axis, const Point& point) const override {
    Point start = point - centre_;
    start[axis] = 0;
    const double height = dot(start, axis_);
    const Point offset = start - height * axis_;
    const Point slope = unit_vector(axis) - axis_[axis] * axis_;
    const Interval round = where_shorter(offset, slope, radius_);
    const Interval slab = where_shorter({height, 0, 0}, {axis_[axis], 0, 0}, half_length_);
    const Interval both{std::max(round.low, slab.low) + centre_[axis], std::min(round.high, slab.high) + centre_[axis]};
    return both.low < both.high ? Spans{both} : Spans{};
  }

  /// Turns a profile of heights and radii about the axis.
  Mesh surface() const override {
    constexpr int sectors = 128;
    const bool sphere = axis_ == Point{};
    std::vector<std::array<double, 2>> profile{
        {-half_length_, 0}, {-half_length_, radius_}, {half_length_, radius_}, {half_length_, 0}};
    if (sphere) profile.clear();
    for (int i = 0; sphere && i <= sectors / 2; ++i) {
      const double angle = 2 * pi * i / sectors;
      profile.push_back({-radius_ * std::cos(angle), 2 * i == sectors ? 0 : radius_ * std::sin(angle)});
    }
    const Point up = sphere ? unit_vector(2) : axis_;
    const Point across = cross(up, unit_vector(std::abs(up[0]) < 0.7 ? 0 : 1));
    const Point first = (1 / norm(across)) * across;
    const auto vertex = [&](std::size_t ring, int sector) {
      const double angle = 2 * pi * (sector % sectors) / sectors;
      return centre_ + profile[ring][0] * up +
             profile[ring][1] * (std::cos(angle) * first + std::sin(angle) * cross(up, first));
    };
    Mesh mesh;
    for (std::size_t ring = 1; ring < profile.size(); ++ring) {
      for (int sector = 0; sector < sectors; ++sector) {
        mesh.add(vertex(ring - 1, sector), vertex(ring - 1, sector + 1), vertex(ring, sector + 1));
        mesh.add(vertex(ring - 1, sector), vertex(ring, sector + 1), vertex(ring, sector));
      }
    }
    weld(mesh);
    return mesh;
  }

 private:
  /// The values of t for which |offset + t slope| <= limit. If there are none, low > high.
  static Interval where_shorter(const Point& offset, const Point& slope, double limit) {
    const double steepness = dot(slope, slope);
    const double nearest = steepness > 0 ? -dot(offset, slope) / steepness : 0;
    const double least = norm(offset + nearest * slope);
    if (least > limit) return {Bounds::far, -Bounds::far};
    const double half = steepness > 0 ? std::sqrt((limit - least) * (limit + least) / steepness) : Bounds::far;
    return {nearest - half, nearest + half};
  }

  Point centre_;
  Point axis_;
  double radius_;
  double half_length_;
};

/// Joins two ends of an anticlockwise outline in x and y.
Mesh prism(const std::vector<Point>& outline, double low, double high) {
  const auto vertex = [&](std::size_t i, double z) {
    return Point{outline[i % outline.size()][0], outline[i % outline.size()][1], z};
  };
  Mesh mesh;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    mesh.add(vertex(i, low), vertex(i + 1, low), vertex(i + 1, high));
    mesh.add(vertex(i, low), vertex(i + 1, high), vertex(i, high));
  }
  for (std::size_t i = 0, j = outline.size() - 1; i + 1 < j; ++i, --j) {
    for (const std::array<std::size_t, 3> end : {std::array{i, i + 1, j}, std::array{i + 1, j - 1, j}}) {
      mesh.add(vertex(end[0], high), vertex(end[1], high), vertex(end[2], high));
      mesh.add(vertex(end[2], low), vertex(end[1], low), vertex(end[0], low));
    }
  }
  return mesh;
}

/// The formulas of NACA Report 460, with the last coefficient changed so that the trailing edge closes.
std::vector<Point> naca_outline(const NacaForm& naca) {
  constexpr int points = 400;
  std::vector<Point> outline;
  for (int i = 0; i < points; ++i) {
    const double x = (1 + std::cos(2 * pi * i / points)) / 2;
    const double half =
        5 * naca.thickness * (0.2969 * std::sqrt(x) + x * (-0.1260 + x * (-0.3516 + x * (0.2843 - 0.1036 * x))));
    const double p = naca.camber_place;
    const double bend = naca.camber / std::pow(x < p ? p : 1 - p, 2);
    const double angle = std::atan(2 * bend * (p - x));
    const Point middle{x, naca.camber - bend * (x - p) * (x - p), 0};
    const Point normal{-std::sin(angle), std::cos(angle), 0};
    outline.push_back(naca.leading_edge + naca.chord * (middle + (2 * i < points ? half : -half) * normal));
  }
  return outline;
}

struct ShapeMaker {
  const Grid& grid;
  Placement placement;

  /// Before the placement, a length that reaches from this point to well beyond the box.
  double reach(const Point& from) const {
    return 2 * (norm(placement(from) - grid.bounds().middle()) + norm(grid.bounds().size())) / placement.scale();
  }

  std::unique_ptr<Shape> placed(Mesh mesh, bool endless) const {
    for (Point& vertex : mesh.vertices) vertex = placement(vertex);
    auto shape = make_mesh_shape(std::move(mesh));
    shape->endless = endless && grid.dimensions() == 3;
    return shape;
  }

  std::unique_ptr<Shape> operator()(const RoundForm& round) const {
    const double half_length = round.length ? *round.length / 2 : reach(round.center);
    auto shape =
        std::make_unique<RoundShape>(placement(round.center), placement.scale() * round.radius,
                                     placement.turn(round.axis.value_or(Point{})), placement.scale() * half_length);
    shape->endless = round.axis && !round.length && grid.dimensions() == 3;
    return shape;
  }

  std::unique_ptr<Shape> operator()(const Bounds& box) const {
    const double depth = grid.dimensions() == 2 ? reach(box.low) : 0;
    return placed(
        prism({box.corner(0), box.corner(1), box.corner(3), box.corner(2)}, box.low[2] - depth, box.high[2] + depth),
        false);
  }

  std::unique_ptr<Shape> operator()(const NacaForm& naca) const {
    const double depth = reach(naca.leading_edge);
    return placed(prism(naca_outline(naca), naca.leading_edge[2] - depth, naca.leading_edge[2] + depth), true);
  }

  std::unique_ptr<Shape> operator()(const MeshForm& mesh) const { return placed(read_mesh(mesh.file), false); }

  std::unique_ptr<Shape> operator()(const Expression& expression) const {
    return make_implicit_shape(expression, placement, grid);
  }
};

}  // namespace

Placement::Placement(const Body& body) : scale_(body.scale.value_or(1)) {
  const Rotation& rotation = body.rotation;
  const double angle = rotation.degrees * pi / 180;
  const bool square = std::fmod(rotation.degrees, 90) == 0;  // such turns keep faces exactly along the grid
  const double cosine = square ? std::round(std::cos(angle)) : std::cos(angle);
  const double sine = square ? std::round(std::sin(angle)) : std::sin(angle);
  for (int d = 0; d < 3; ++d) {
    columns_[d] = cosine * unit_vector(d) + sine * cross(rotation.axis, unit_vector(d)) +
                  (1 - cosine) * rotation.axis[d] * rotation.axis;
  }
  shift_ = rotation.about - turn(rotation.about) + body.translation;
}

Point Placement::undo(const Point& point) const {
  const Point moved = (1 / scale_) * (point - shift_);
  return {dot(moved, columns_[0]), dot(moved, columns_[1]), dot(moved, columns_[2])};
}

std::unique_ptr<Shape> make_shape(const Body& body, const Grid& grid) {
  return std::visit(ShapeMaker{grid, Placement(body)}, body.form);
}

}  // namespace millrace
