#include "solver/geometry/mesh.hpp"

#include <map>

#include "solver/grid/grid.hpp"
#include "solver/grid/groups.hpp"

namespace millrace {
namespace {

struct Edge {
  int from;
  int to;
};

/// The edges with an odd number of triangles, each in the direction in which most of those run along it.
std::vector<Edge> find_open_edges(const Mesh& mesh, bool& oriented) {
  std::vector<std::pair<std::uint64_t, int>> uses;
  uses.reserve(3 * mesh.triangles.size());
  for (const auto& triangle : mesh.triangles) {
    for (int i = 0; i < 3; ++i) {
      const auto [low, high] = std::minmax(triangle[i], triangle[(i + 1) % 3]);
      uses.emplace_back(static_cast<std::uint64_t>(low) << 32 | high, low == triangle[i] ? 1 : -1);
    }
  }
  std::ranges::sort(uses);
  std::vector<Edge> open;
  oriented = true;
  for (auto use = uses.begin(); use != uses.end();) {
    const std::uint64_t key = use->first;
    int net = 0;
    for (; use != uses.end() && use->first == key; ++use) net += use->second;
    oriented &= std::abs(net) <= 1;
    const auto low = static_cast<int>(key >> 32);
    const auto high = static_cast<int>(key & 0xffffffffU);
    if (net % 2 != 0) open.push_back(net > 0 ? Edge{low, high} : Edge{high, low});
  }
  return open;
}

/// Moves each end of an open edge onto an earlier one that lies within rounding of it.
void snap(Mesh& mesh, const std::vector<Edge>& open) {
  const Bounds bounds = mesh.bounds();
  const double reach = 1e-5 * norm(bounds.size());
  std::map<Int3, Point> taken;
  for (const Edge& edge : open) {
    for (const int end : {edge.from, edge.to}) {
      Point& vertex = mesh.vertices[end];
      Int3 bin{};
      for (int d = 0; d < 3; ++d) bin[d] = static_cast<int>((vertex[d] - bounds.low[d]) / reach);
      auto found = taken.find(bin);
      for_each_index({3, 3, 3}, [&](Int3 shift) {
        if (found == taken.end()) found = taken.find(bin + shift + Int3{-1, -1, -1});
      });
      vertex = (found == taken.end() ? taken.emplace(bin, vertex).first : found)->second;
    }
  }
}

void cap(Mesh& mesh, const std::vector<Edge>& open) {
  Groups rims(mesh.vertices.size());
  for (const Edge& edge : open) rims.join(edge.from, edge.to);
  std::map<int, std::vector<Edge>> holes;
  for (const Edge& edge : open) holes[rims.find(edge.from)].push_back(edge);
  for (const auto& [rim, edges] : holes) {
    Point sum{};
    for (const Edge& edge : edges) {
      sum = sum + mesh.vertices[edge.from] + mesh.vertices[edge.to];
      mesh.triangles.push_back({edge.to, edge.from, static_cast<int>(mesh.vertices.size())});
    }
    mesh.vertices.push_back((0.5 / static_cast<double>(edges.size())) * sum);
  }
}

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

Mending mend(Mesh& mesh) {
  Mending mending;
  weld(mesh);
  std::vector<Edge> open = find_open_edges(mesh, mending.oriented);
  if (open.empty()) return mending;
  snap(mesh, open);
  weld(mesh);
  open = find_open_edges(mesh, mending.oriented);
  if (open.empty()) return mending;
  mending.open_edges = open.size();
  mending.first_opening = mesh.vertices[open.front().from];
  cap(mesh, open);
  find_open_edges(mesh, mending.oriented);
  return mending;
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
