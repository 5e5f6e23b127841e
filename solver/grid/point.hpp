// Points, boxes and a little vector algebra. In 2D the third coordinate is zero.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>

namespace millrace {

using Point = std::array<double, 3>;

inline Point unit_vector(int axis) {
  Point result{};
  result[axis] = 1;
  return result;
}

inline Point operator+(const Point& a, const Point& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Point operator-(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Point operator*(double factor, const Point& a) { return {factor * a[0], factor * a[1], factor * a[2]}; }
inline double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double norm(const Point& a) { return std::hypot(a[0], a[1], a[2]); }

inline Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Empty until it includes a point.
struct Bounds {
  static constexpr double far = std::numeric_limits<double>::infinity();

  Point low{far, far, far};
  Point high{-far, -far, -far};

  void include(const Point& point) {
    for (int d = 0; d < 3; ++d) {
      low[d] = std::min(low[d], point[d]);
      high[d] = std::max(high[d], point[d]);
    }
  }

  bool is_empty() const { return low[0] > high[0]; }
  Point size() const { return high - low; }
  Point middle() const { return 0.5 * (low + high); }

  /// Bit d of `number` picks the high side along axis d.
  Point corner(int number) const {
    Point point{};
    for (int d = 0; d < 3; ++d) point[d] = (number >> d & 1) != 0 ? high[d] : low[d];
    return point;
  }

  bool operator==(const Bounds&) const = default;
};

/// Such as "(0.5, 1)".
std::string to_text(const Point& point, int dimensions);

/// Such as "[0, 2] x [0, 1]".
std::string to_text(const Bounds& bounds, int dimensions);

}  // namespace millrace
