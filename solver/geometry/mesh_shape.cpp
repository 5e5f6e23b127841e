// A triangle mesh as a shape: grid lines meet its triangles through a tree of boxes.
#include <span>

#include "solver/geometry/shape.hpp"

namespace millrace {
namespace {

class MeshShape final : public Shape {
 public:
  MeshShape(Mesh mesh, const Mending& mended, bool is_sheet) : mesh_(std::move(mesh)), is_sheet_(is_sheet) {
    mending = mended;
    if (!mesh_.triangles.empty()) build_tree();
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
      if (!is_sheet_) winding = mending.oriented ? winding + sense : 1 - winding;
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

  struct Item {
    std::array<float, 3> middle;  ///< from the mesh's first vertex
    std::array<int, 3> triangle;
  };

  /// Puts the triangles in the order of the leaves.
  void build_tree() {
    std::vector<Item> items;
    items.reserve(mesh_.triangles.size());
    for (const auto& t : mesh_.triangles) {
      const Point sum = mesh_.vertices[t[0]] + mesh_.vertices[t[1]] + mesh_.vertices[t[2]] - 3 * mesh_.vertices[0];
      items.push_back({{static_cast<float>(sum[0]), static_cast<float>(sum[1]), static_cast<float>(sum[2])}, t});
    }
    build(items, 0);
  }

  Bounds build(std::span<Item> items, int first) {
    constexpr int leaf_size = 4;
    const auto count = static_cast<int>(items.size());
    const std::size_t node = nodes_.size();
    nodes_.emplace_back();
    Bounds bounds;
    if (count <= leaf_size) {
      for (int t = 0; t < count; ++t) {
        mesh_.triangles[first + t] = items[t].triangle;
        for (const int vertex : items[t].triangle) bounds.include(mesh_.vertices[vertex]);
      }
    } else {
      const auto d = longest_side(items);
      std::ranges::nth_element(items, items.begin() + count / 2, {}, [d](const Item& item) { return item.middle[d]; });
      bounds = build(items.first(count / 2), first);
      const Bounds rest = build(items.subspan(count / 2), first + count / 2);
      bounds.include(rest.low);
      bounds.include(rest.high);
    }
    nodes_[node] = {bounds, first, count <= leaf_size ? count : 0, nodes_.size()};
    return bounds;
  }

  static std::ptrdiff_t longest_side(std::span<const Item> items) {
    Bounds middles;
    for (const Item& item : items) middles.include({item.middle[0], item.middle[1], item.middle[2]});
    const Point size = middles.size();
    return std::ranges::max_element(size) - size.begin();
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
  bool is_sheet_;
  std::vector<Node> nodes_;
};

}  // namespace

std::unique_ptr<Shape> make_mesh_shape(Mesh mesh, const std::optional<Bedrock>& bedrock) {
  const Mending mending = mend(mesh, bedrock);
  return std::make_unique<MeshShape>(std::move(mesh), mending, false);
}

std::unique_ptr<Shape> make_sheet_shape(Mesh mesh) {
  weld(mesh);
  return std::make_unique<MeshShape>(std::move(mesh), Mending{}, true);
}

}  // namespace millrace
