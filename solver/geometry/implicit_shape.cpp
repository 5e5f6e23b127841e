// The shape where an expression is negative.
#include "solver/error.hpp"
#include "solver/geometry/shape.hpp"

namespace millrace {
namespace {

class ImplicitShape final : public Shape {
 public:
  ImplicitShape(Expression expression, const Placement& placement, Grid grid)
      : expression_(std::move(expression)), placement_(placement), grid_(std::move(grid)) {
    endless = true;
  }

  /// Samples the line at the cells' faces, and looks between them wherever the values turn back near zero.
  Spans spans(int axis, const Point& point) const override {
    const std::vector<double>& places = grid_.axes[axis].faces();
    const auto on_line = [&](double place) { return point + (place - point[axis]) * unit_vector(axis); };
    const auto along_line = [&](double place) { return value(on_line(place)); };
    std::vector<std::pair<double, double>> samples;
    samples.reserve(places.size());
    for (const double place : places) samples.emplace_back(place, along_line(place));
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto [low, before] = samples[i > 0 ? i - 1 : 1];
      const auto [high, after] = samples[i + 1 < places.size() ? i + 1 : i - 1];
      const double sign = samples[i].second < 0 ? -1 : 1;
      const double here = sign * samples[i].second;
      if (sign * before < here || sign * after < here || 2 * here >= std::max(sign * before, sign * after)) continue;
      const double place =
          lowest([&](double x) { return sign * along_line(x); }, std::min(low, places[i]), std::max(high, places[i]));
      samples.emplace_back(place, along_line(place));
    }
    if (samples.size() > places.size()) std::ranges::sort(samples);

    Spans spans;
    if (samples.front().second < 0) spans.push_back({-Bounds::far, Bounds::far});
    for (std::size_t i = 1; i < samples.size(); ++i) {
      const bool inside = samples[i].second < 0;
      if (inside == (samples[i - 1].second < 0)) continue;
      const double place = surface_between(on_line(samples[i - 1].first), on_line(samples[i].first), inside)[axis];
      if (inside) spans.push_back({place, Bounds::far});
      if (!inside) spans.back().high = place;
    }
    return spans;
  }

  /// A line along the surface finds values that are mere rounding beside the others.
  bool may_graze(int axis, const Point& point) const override {
    const Axis& line = grid_.axes[axis];
    Interval magnitudes{Bounds::far, 0};
    Point sample = point;
    for (int i = 0; i < line.cells(); i += 2) {
      sample[axis] = line.centre(i);
      const double magnitude = std::abs(value(sample));
      magnitudes = {std::min(magnitudes.low, magnitude), std::max(magnitudes.high, magnitude)};
    }
    return magnitudes.low <= 1e-9 * magnitudes.high;
  }

  /// Marches tetrahedra through the grid's corners, or through every few of them in a large one.
  Mesh surface() const override {
    const int most_cubes = grid_.dimensions() == 3 ? 128 : 1024;
    const Int3 cells = grid_.cells();
    Int3 cubes{};
    for (int d = 0; d < 3; ++d) cubes[d] = std::min(cells[d], most_cubes);
    const auto corner = [&](Int3 at) {
      Point point{0, 0, (at[2] - 0.5) * grid_.axes[0].width(0)};
      for (int d = 0; d < grid_.dimensions(); ++d) point[d] = grid_.axes[d].faces()[at[d] * cells[d] / cubes[d]];
      return point;
    };
    std::vector<bool> inside;
    for_each_index(cubes + Int3{1, 1, 1}, [&](Int3 at) { inside.push_back(value(corner(at)) < 0); });
    const auto is_inside = [&](Int3 at) { return inside[(at[2] * (cubes[1] + 1) + at[1]) * (cubes[0] + 1) + at[0]]; };

    Mesh mesh;
    std::array<std::vector<Point>, 2> sides;
    for_each_index(cubes, [&](Int3 cube) {
      Int3 path{0, 1, 2};
      int count = 0;
      for_each_index({2, 2, 2}, [&](Int3 shift) { count += static_cast<int>(is_inside(cube + shift)); });
      for (bool more = count % 8 != 0; more; more = std::ranges::next_permutation(path).found) {
        sides = {};
        Int3 at = cube;
        for (int i = 0; i < 4; at = at + along(path[i++ % 3])) sides[is_inside(at) ? 1 : 0].push_back(corner(at));
        add_cut(sides[0], sides[1], mesh);
      }
    });
    weld(mesh);
    return mesh;
  }

 private:
  double value(const Point& point) const {
    const double result = expression_(placement_.undo(point));
    if (std::isnan(result)) throw InputError("the expression is not a number at " + to_text(point, grid_.dimensions()));
    return result;
  }

  /// Golden-section search.
  template <class Function>
  static double lowest(const Function& function, double low, double high) {
    constexpr double golden = 0.6180339887498949;
    for (int round = 0; round < 24; ++round) {
      const double reach = golden * (high - low);
      if (function(high - reach) < function(low + reach)) {
        high = low + reach;
      } else {
        low = high - reach;
      }
    }
    return (low + high) / 2;
  }

  Point surface_between(Point a, Point b, bool b_is_inside, int halvings = 44) const {
    for (int round = 0; round < halvings; ++round) {
      const Point middle = 0.5 * (a + b);
      ((value(middle) < 0) == b_is_inside ? b : a) = middle;
    }
    return 0.5 * (a + b);
  }

  /// The part of the surface within one tetrahedron, facing outwards.
  void add_cut(const std::vector<Point>& outer, const std::vector<Point>& inner, Mesh& mesh) const {
    constexpr int halvings = 20;
    std::vector<Point> cuts;
    for (const Point& out : outer) {
      for (const Point& in : inner) cuts.push_back(surface_between(out, in, true, halvings));
    }
    for (std::size_t i = 2; i < cuts.size(); ++i) {
      const bool outwards = dot(cross(cuts[i - 1] - cuts[i - 2], cuts[i] - cuts[i - 2]), outer[0] - inner[0]) > 0;
      mesh.add(cuts[i - 2], cuts[outwards ? i - 1 : i], cuts[outwards ? i : i - 1]);
    }
  }

  Expression expression_;
  Placement placement_;
  Grid grid_;
};

}  // namespace

std::unique_ptr<Shape> make_implicit_shape(const Expression& expression, const Placement& placement, const Grid& grid) {
  return std::make_unique<ImplicitShape>(expression, placement, grid);
}

}  // namespace millrace
