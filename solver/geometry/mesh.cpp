#include "solver/geometry/mesh.hpp"

namespace millrace {
namespace {

/// Where a segment meets a plane: the same bits from either end.
Point meet(Point a, Point b, int axis, double level) {
  if (b < a) std::swap(a, b);
  Point point = a + (level - a[axis]) / (b[axis] - a[axis]) * (b - a);
  point[axis] = level;
  return point;
}

}  // namespace

Bounds Mesh::bounds() const {
  Bounds bounds;
  for (const auto& triangle : triangles) {
    for (const int vertex : triangle) bounds.include(vertices[vertex]);
  }
  return bounds;
}

void weld(Mesh& mesh) {
  std::vector<std::pair<Point, int>> sorted;
  sorted.reserve(mesh.vertices.size());
  for (const Point& vertex : mesh.vertices) sorted.emplace_back(vertex, sorted.size());
  std::ranges::sort(sorted);
  std::vector<int> numbers(sorted.size());
  mesh.vertices.clear();
  for (const auto& [vertex, old] : sorted) {
    if (mesh.vertices.empty() || mesh.vertices.back() != vertex) mesh.vertices.push_back(vertex);
    numbers[old] = static_cast<int>(mesh.vertices.size()) - 1;
  }
  for (auto& triangle : mesh.triangles) {
    for (int& vertex : triangle) vertex = numbers[vertex];
    std::ranges::rotate(triangle, std::ranges::min_element(triangle));
  }
  std::erase_if(mesh.triangles, [](const auto& t) { return t[0] == t[1] || t[1] == t[2] || t[2] == t[0]; });
  std::ranges::sort(mesh.triangles);
  mesh.triangles.erase(std::unique(mesh.triangles.begin(), mesh.triangles.end()), mesh.triangles.end());
}

Mesh clip(const Mesh& mesh, const Bounds& box, int dimensions) {
  Mesh result;
  for (const auto& triangle : mesh.triangles) {
    std::vector<Point> polygon{mesh.vertices[triangle[0]], mesh.vertices[triangle[1]], mesh.vertices[triangle[2]]};
    for (int side = 0; side < 2 * dimensions; ++side) {
      const int d = side / 2;
      const double level = side % 2 == 0 ? box.low[d] : box.high[d];
      const auto is_kept = [&](const Point& point) { return side % 2 == 0 ? point[d] >= level : point[d] <= level; };
      std::vector<Point> kept;
      for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Point& next = polygon[(i + 1) % polygon.size()];
        if (is_kept(polygon[i])) kept.push_back(polygon[i]);
        if (is_kept(polygon[i]) != is_kept(next)) kept.push_back(meet(polygon[i], next, d, level));
      }
      polygon = std::move(kept);
    }
    for (std::size_t i = 2; i < polygon.size(); ++i) result.add(polygon[0], polygon[i - 1], polygon[i]);
  }
  weld(result);
  return result;
}

Mesh section(const Mesh& mesh, double z) {
  Mesh result;
  for (const auto& triangle : mesh.triangles) {
    std::vector<Point> ends;
    for (int i = 0; i < 3; ++i) {
      const Point& a = mesh.vertices[triangle[i]];
      const Point& b = mesh.vertices[triangle[(i + 1) % 3]];
      if ((a[2] < z) != (b[2] < z)) ends.push_back(meet(a, b, 2, z) - Point{0, 0, z});
    }
    if (ends.size() == 2) result.add(ends[0], ends[1], ends[1]);
  }
  return result;
}

}  // namespace millrace
