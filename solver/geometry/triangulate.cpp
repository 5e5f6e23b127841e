// A fan over a polygon that is not convex would stray outside it, and leave a wall of no thickness there.
#include <numeric>

#include "solver/geometry/mesh.hpp"

namespace millrace {

std::vector<std::array<int, 3>> triangulate(const std::vector<Point>& polygon) {
  const auto count = static_cast<int>(polygon.size());
  if (count <= 3) return std::vector<std::array<int, 3>>(count / 3, {0, 1, 2});
  Point normal{};
  for (int i = 2; i < count; ++i) normal = normal + cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
  const auto turn = [&](int a, int b, int c) {
    return dot(cross(polygon[b] - polygon[a], polygon[c] - polygon[a]), normal);
  };
  std::vector<int> next(count);
  std::iota(next.begin(), next.end() - 1, 1);
  std::vector<int> dents;  // only these can lie in a corner that is cut off
  for (int i = 0; i < count; ++i) {
    if (turn(i, next[i], next[next[i]]) <= 0) dents.push_back(next[i]);
  }
  const auto is_ear = [&](int a, int b, int c) {
    return turn(a, b, c) >= 0 && std::ranges::none_of(dents, [&](int i) {
             return next[i] >= 0 && polygon[i] != polygon[a] && polygon[i] != polygon[c] && turn(a, b, i) > 0 &&
                    turn(b, c, i) > 0 && turn(c, a, i) >= 0;
           });
  };

  std::vector<std::array<int, 3>> triangles;
  bool crosses_itself = false;
  for (int a = 0, left = count, misses = 0; left >= 3;) {
    const int b = next[a];
    const int c = next[b];
    crosses_itself |= misses > left;
    if (!crosses_itself && !is_ear(a, b, c)) {
      a = b;
      ++misses;
      continue;
    }
    triangles.push_back({a, b, c});
    next[a] = c;
    next[b] = -1;
    --left;
    misses = 0;
  }
  return triangles;
}

}  // namespace millrace
