#include "solver/geometry/mend.hpp"

#include <map>
#include <set>
#include <span>

#include "solver/grid/grid.hpp"
#include "solver/grid/groups.hpp"

namespace millrace {
namespace {

struct Edge {
  int from;
  int to;
};

/// Vertices around a hole, in the direction in which its triangles run along it.
using Rim = std::vector<int>;

struct EdgeUse {
  int high;  ///< the edge's other vertex
  int triangle;
  int sense;  ///< 1 if the triangle runs from the low vertex to the high one, else -1
};

/// Calls `visit(low, uses)` for each edge, in order.
template <class Visit>
void for_each_edge(const Mesh& mesh, const Visit& visit) {
  std::vector<std::size_t> ends(mesh.vertices.size() + 1);
  for (const auto& triangle : mesh.triangles) {
    for (int i = 0; i < 3; ++i) ++ends[std::min(triangle[i], triangle[(i + 1) % 3]) + 1];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<EdgeUse> uses(ends.back());
  for (int t = 0; t < std::ssize(mesh.triangles); ++t) {
    const auto& triangle = mesh.triangles[t];
    for (int i = 0; i < 3; ++i) {
      const auto [low, high] = std::minmax(triangle[i], triangle[(i + 1) % 3]);
      uses[ends[low]++] = {high, t, low == triangle[i] ? 1 : -1};
    }
  }
  EdgeUse* use = uses.data();
  for (int low = 0; low < std::ssize(mesh.vertices); ++low) {
    EdgeUse* const end = uses.data() + ends[low];
    std::ranges::sort(use, end, {}, &EdgeUse::high);
    while (use != end) {
      const EdgeUse* const first = use;
      while (use != end && use->high == first->high) ++use;
      visit(low, std::span<const EdgeUse>(first, use));
    }
  }
}

/// The edges with an odd number of triangles, each in the direction in which most of those run along it.
std::vector<Edge> find_open_edges(const Mesh& mesh, bool& oriented) {
  std::vector<Edge> open;
  oriented = true;
  for_each_edge(mesh, [&](int low, std::span<const EdgeUse> uses) {
    int net = 0;
    for (const EdgeUse& use : uses) net += use.sense;
    oriented &= std::abs(net) <= 1;
    if (net % 2 != 0) open.push_back(net > 0 ? Edge{low, uses[0].high} : Edge{uses[0].high, low});
  });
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

/// Two triangles back to back are either the wall between two parts that touch, where they rightly cancel, or one face
/// given for both its sides. A patch of them is a wall if the other triangles are closed along most of its border.
void drop_back_sides(Mesh& mesh) {
  const auto& triangles = mesh.triangles;  // sorted, each from its least vertex
  std::vector<bool> is_doubled(triangles.size());
  for (std::size_t t = 0; t < triangles.size(); ++t)
    is_doubled[t] =
        std::ranges::binary_search(triangles, std::array{triangles[t][0], triangles[t][2], triangles[t][1]});
  if (std::ranges::count(is_doubled, true) == 0) return;

  Groups patches(triangles.size());
  std::vector<int> closed_border(triangles.size());
  for_each_edge(mesh, [&](int /*low*/, std::span<const EdgeUse> uses) {
    int doubled = -1;
    int others = 0;
    for (const EdgeUse& use : uses) {
      others += is_doubled[use.triangle] ? 0 : 1;
      if (is_doubled[use.triangle] && doubled >= 0) patches.join(doubled, use.triangle);
      if (is_doubled[use.triangle]) doubled = use.triangle;
    }
    if (doubled >= 0 && others > 0) closed_border[doubled] += others % 2 == 0 ? 1 : -1;
  });
  for (int t = 0; t < std::ssize(triangles); ++t) {
    if (patches.find(t) != t) closed_border[patches.find(t)] += closed_border[t];
  }
  std::vector<std::array<int, 3>> kept;
  for (int t = 0; t < std::ssize(triangles); ++t) {
    if (!is_doubled[t] || closed_border[patches.find(t)] > 0 || triangles[t][1] < triangles[t][2])
      kept.push_back(triangles[t]);
  }
  mesh.triangles = std::move(kept);
}

/// Each vertex has an even number of open edges, so a walk along them comes back. It follows their direction if it can.
std::vector<Rim> trace_rims(const std::vector<Edge>& open) {
  std::set<std::array<int, 3>> ways;  // from, 1 if against the edge, to
  for (const auto& [from, to] : open) ways.insert({{from, 0, to}, {to, 1, from}});
  std::vector<Rim> rims;
  Rim path;
  std::map<int, std::ptrdiff_t> places;  // in the path
  while (!ways.empty()) {
    const auto [from, is_against, to] = *ways.lower_bound({path.empty() ? 0 : path.back(), 0, 0});
    ways.erase({from, is_against, to});
    ways.erase({to, 1 - is_against, from});
    if (path.empty()) {
      places = {{from, 0}};
      path = {from};
    }
    const auto [place, is_new] = places.try_emplace(to, std::ssize(path));
    if (is_new) {
      path.push_back(to);
      continue;
    }
    const std::ptrdiff_t first = place->second;
    for (const int vertex : rims.emplace_back(path.begin() + first, path.end())) places.erase(vertex);
    places[to] = first;
    path.resize(first == 0 ? 0 : first + 1);
  }
  return rims;
}

Point middle_of(const Mesh& mesh, const Rim& rim) {
  Point sum{};
  for (const int vertex : rim) sum = sum + mesh.vertices[vertex];
  return (1 / static_cast<double>(rim.size())) * sum;
}

bool is_flat(const Mesh& mesh, const Rim& rim) {
  const Point middle = middle_of(mesh, rim);
  const auto arm = [&](int vertex) { return mesh.vertices[vertex] - middle; };
  const auto farthest = [&](const auto& measure) { return arm(*std::ranges::max_element(rim, {}, measure)); };
  const Point longest = farthest([&](int vertex) { return norm(arm(vertex)); });
  const Point normal = cross(longest, farthest([&](int vertex) { return norm(cross(longest, arm(vertex))); }));
  return std::ranges::all_of(
      rim, [&](int vertex) { return std::abs(dot(arm(vertex), normal)) <= 1e-5 * norm(normal) * norm(longest); });
}

/// The two places on a rim that are nearest each other for the way between them, as across a slit. A square's are half
/// as far apart as that way is long, and a circle's more.
std::optional<std::array<std::ptrdiff_t, 2>> find_neck(const Mesh& mesh, const Rim& rim) {
  constexpr double widest_neck = 0.4;
  constexpr std::ptrdiff_t most_starts = 256;
  const std::ptrdiff_t count = std::ssize(rim);
  const auto between = [&](std::ptrdiff_t i, std::ptrdiff_t j) {
    return mesh.vertices[rim[i]] - mesh.vertices[rim[j % count]];
  };
  std::vector<double> ways{0};
  for (std::ptrdiff_t i = 0; i < count; ++i) ways.push_back(ways.back() + norm(between(i, i + 1)));
  double least = widest_neck * widest_neck;
  std::optional<std::array<std::ptrdiff_t, 2>> neck;
  const auto try_from = [&](std::ptrdiff_t i) {
    for (std::ptrdiff_t j = 0; j < count; ++j) {
      const double way = std::min(std::abs(ways[j] - ways[i]), ways.back() - std::abs(ways[j] - ways[i]));
      const double squared = dot(between(i, j), between(i, j));
      if (squared >= least * way * way || (j - i + count + 1) % count <= 2) continue;
      least = squared / (way * way);
      neck = {std::min(i, j), std::max(i, j)};
    }
  };
  for (std::ptrdiff_t i = 0; i < count; i += divide_up(count, most_starts)) try_from(i);
  for (std::ptrdiff_t i = 0; i < count && !neck; ++i) try_from(i);
  return neck;
}

/// A bent rim gets a fan. If it has a neck, that would cut into the body, so it is split there first.
void cap(Mesh& mesh, std::vector<Rim> rims) {
  while (!rims.empty()) {
    Rim rim = std::move(rims.back());
    rims.pop_back();
    if (is_flat(mesh, rim)) {
      std::vector<Point> polygon;
      for (const int vertex : rim) polygon.push_back(mesh.vertices[vertex]);
      for (const auto& [a, b, c] : triangulate(polygon)) mesh.triangles.push_back({rim[c], rim[b], rim[a]});
      continue;
    }
    if (const auto neck = find_neck(mesh, rim)) {
      const auto [first, last] = *neck;
      rims.emplace_back(rim.begin() + first, rim.begin() + last + 1);
      rim.erase(rim.begin() + first + 1, rim.begin() + last);
      rims.push_back(std::move(rim));
      continue;
    }
    for (std::size_t i = 0; i < rim.size(); ++i)
      mesh.triangles.push_back({rim[(i + 1) % rim.size()], rim[i], static_cast<int>(mesh.vertices.size())});
    mesh.vertices.push_back(middle_of(mesh, rim));
  }
}

/// Seen along the axis.
bool surrounds(const Mesh& mesh, const Rim& rim, const Point& point, int axis) {
  const int a = (axis + 1) % 3;
  const int b = (axis + 2) % 3;
  bool is_inside = false;
  for (std::size_t i = 0; i < rim.size(); ++i) {
    const Point from = mesh.vertices[rim[i]] - point;
    const Point to = mesh.vertices[rim[(i + 1) % rim.size()]] - point;
    if ((from[b] > 0) != (to[b] > 0) && (cross(from, to)[axis] > 0) == (to[b] > 0) && std::max(from[a], to[a]) > 0)
      is_inside = !is_inside;
  }
  return is_inside;
}

/// Closes each outer rim with a skirt and a floor, and returns the rims that lie within those.
std::vector<Rim> close_below(Mesh& mesh, std::vector<Rim> rims, Bedrock bedrock) {
  const double level = std::min(bedrock.level, mesh.bounds().low[bedrock.axis] - 0.01 * norm(mesh.bounds().size()));
  const auto reach = [&](const Rim& rim) {
    Bounds bounds;
    for (const int vertex : rim) bounds.include(mesh.vertices[vertex]);
    return std::hypot(bounds.size()[(bedrock.axis + 1) % 3], bounds.size()[(bedrock.axis + 2) % 3]);
  };
  std::ranges::sort(rims, std::greater(), reach);
  std::vector<Rim> floors;
  std::vector<Rim> holes;
  for (Rim& rim : rims) {
    const Point middle = middle_of(mesh, rim);
    if (std::ranges::any_of(floors, [&](const Rim& floor) { return surrounds(mesh, floor, middle, bedrock.axis); })) {
      holes.push_back(std::move(rim));
      continue;
    }
    Rim& floor = floors.emplace_back();
    for (const int vertex : rim) {
      floor.push_back(static_cast<int>(mesh.vertices.size()));
      mesh.vertices.push_back(mesh.vertices[vertex]);
      mesh.vertices.back()[bedrock.axis] = level;
    }
    for (std::size_t i = 0; i < rim.size(); ++i) {
      const std::size_t next = (i + 1) % rim.size();
      mesh.triangles.push_back({rim[next], rim[i], floor[i]});
      mesh.triangles.push_back({rim[next], floor[i], floor[next]});
    }
  }
  cap(mesh, std::move(floors));
  return holes;
}

}  // namespace

Mending mend(Mesh& mesh, const std::optional<Bedrock>& bedrock) {
  Mending mending;
  weld(mesh);
  drop_back_sides(mesh);
  std::vector<Edge> open = find_open_edges(mesh, mending.oriented);
  if (open.empty()) return mending;
  snap(mesh, open);
  weld(mesh);
  open = find_open_edges(mesh, mending.oriented);
  if (open.empty()) return mending;
  std::vector<Rim> holes = trace_rims(open);
  if (bedrock) holes = close_below(mesh, std::move(holes), *bedrock);
  for (const Rim& rim : holes) mending.open_edges += rim.size();
  if (!holes.empty()) mending.first_opening = mesh.vertices[holes.front().front()];
  cap(mesh, std::move(holes));
  find_open_edges(mesh, mending.oriented);
  return mending;
}

}  // namespace millrace
