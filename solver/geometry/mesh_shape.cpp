// A triangle mesh as a shape: grid lines meet its triangles through a tree of boxes.
#include "solver/geometry/shape.hpp"

namespace millrace {
namespace {

class MeshShape final : public Shape {
 public:
  explicit MeshShape(Mesh mesh) : mesh_(std::move(mesh)) {
    mending = mend(mesh_);
    if (!mesh_.triangles.empty()) build(0, static_cast<int>(mesh_.triangles.size()));
  }

  /// Where the triangles agree on their sides, the winding number decides, so that parts may overlap. Else parity does.
  Spans spans(int axis, const Point& point) const override {
    std::vector<Crossing> crossings;
    const int a = (axis + 1) % 3;
    const int b = (axis + 2) % 3;
    for (std::size_t i = 0; i < nodes_.size();) {
      const Node& node = nodes_[i];
      const Bounds& box = node.bounds;
      const bool met =
          point[a] >= box.low[a] && point[a] <= box.high[a] && point[b] >= box.low[b] && point[b] <= box.high[b];
      for (int t = node.first; met && t < node.first + node.count; ++t)
        add_crossing(mesh_.triangles[t], axis, point, crossings);
      i = met ? i + 1 : node.after;
    }
    std::ranges::sort(crossings);
    Spans spans;
    int winding = 0;
    for (const auto& [place, sense] : crossings) {
      if (winding == 0) spans.push_back({place, place});
      winding = mending.oriented ? winding + sense : 1 - winding;
      spans.back().high = place;
    }
    return spans;
  }

  Mesh surface() const override { return mesh_; }

 private:
  using Crossing = std::pair<double, int>;

  /// Nodes lie in depth-first order.
  struct Node {
    Bounds bounds;
    int first;
    int count;          ///< of its own triangles: 0 unless it is a leaf
    std::size_t after;  ///< the next node outside this one
  };

  void build(int first, int count) {
    constexpr int leaf_size = 4;
    const auto triangles = mesh_.triangles.begin() + first;
    Bounds bounds;
    Bounds middles;
    const auto middle = [&](const std::array<int, 3>& t) {
      return mesh_.vertices[t[0]] + mesh_.vertices[t[1]] + mesh_.vertices[t[2]];
    };
    for (int t = 0; t < count; ++t) {
      for (const int vertex : triangles[t]) bounds.include(mesh_.vertices[vertex]);
      middles.include(middle(triangles[t]));
    }
    const std::size_t node = nodes_.size();
    nodes_.push_back({bounds, first, count <= leaf_size ? count : 0, 0});
    if (count > leaf_size) {
      const Point size = middles.size();
      const auto d = std::ranges::max_element(size) - size.begin();
      std::ranges::nth_element(triangles, triangles + count / 2, triangles + count, {},
                               [&](const auto& t) { return middle(t)[d]; });
      build(first, count / 2);
      build(first + count / 2, count - count / 2);
    }
    nodes_[node].after = nodes_.size();
  }

  /// Two triangles judge their shared edge by the same number, so no line slips between them or meets both.
  void add_crossing(const std::array<int, 3>& triangle, int axis, const Point& point,
                    std::vector<Crossing>& crossings) const {
    const int a = (axis + 1) % 3;
    const int b = (axis + 2) % 3;
    int sense = 0;
    double total = 0;
    double weighted = 0;
    for (int i = 0; i < 3; ++i) {
      const int from = triangle[(i + 1) % 3];
      const int to = triangle[(i + 2) % 3];
      const Point first = mesh_.vertices[std::min(from, to)] - point;
      const Point second = mesh_.vertices[std::max(from, to)] - point;
      const double area = std::fma(first[a], second[b], -first[b] * second[a]);
      sense += (area >= 0) == (from < to) ? 1 : -1;
      total += std::abs(area);
      weighted += std::abs(area) * (mesh_.vertices[triangle[i]][axis] - mesh_.vertices[triangle[0]][axis]);
    }
    if (std::abs(sense) != 3) return;
    crossings.emplace_back(mesh_.vertices[triangle[0]][axis] + (total > 0 ? weighted / total : 0), sense / 3);
  }

  Mesh mesh_;
  std::vector<Node> nodes_;
};

}  // namespace

std::unique_ptr<Shape> make_mesh_shape(Mesh mesh) { return std::make_unique<MeshShape>(std::move(mesh)); }

}  // namespace millrace
