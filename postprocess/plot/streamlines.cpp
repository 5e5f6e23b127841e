#include "postprocess/plot/streamlines.hpp"

#include <algorithm>
#include <cmath>

namespace millrace {
namespace {

// In points.
constexpr double spacing = 10;
constexpr double step = 0.5;
constexpr double closest = 0.4 * spacing;

class Tracer {
 public:
  Tracer(const Plane& plane, const Window& window, const Rectangle& box)
      : plane_(plane),
        window_(window),
        box_(box),
        columns_(static_cast<int>(box.width / spacing) + 3),
        passed_(static_cast<std::size_t>(columns_) * (static_cast<int>(box.height / spacing) + 3)) {}

  /// Empty if the seed is near an earlier line, or its own line is short.
  Polyline trace(Spot seed) {
    constexpr double shortest = 1.5 * spacing;
    if (!direction(seed) || is_near_a_line(seed, 0.95 * spacing)) return {};
    Polyline line = follow(seed, -step);
    std::ranges::reverse(line);
    if (line.size() < 2 || distance(line.front(), seed) > step) {
      const Polyline onward = follow(seed, step);
      line.insert(line.end(), onward.begin() + 1, onward.end());
    }
    if (static_cast<double>(line.size()) * step < shortest) return {};
    for (const Spot& spot : line) passed_[bin(spot)].push_back(spot);
    return line;
  }

  /// Of unit length; nothing outside the picture, in a body, or at rest.
  std::optional<Spot> direction(Spot spot) const {
    const double across = (spot.x - box_.left) / box_.width;
    const double up = (box_.bottom() - spot.y) / box_.height;
    const Point point{std::lerp(window_[0].low, window_[0].high, across),
                      std::lerp(window_[1].low, window_[1].high, up), 0};
    if (std::min(across, up) < 0 || std::max(across, up) > 1 ||
        plane_.solid[plane_.grid.number(plane_.grid.cell_at(point))])
      return std::nullopt;
    const auto component = [&](int d) {
      return interpolate(plane_.velocity[d], plane_.solid, {plane_.grid.axes[0], point[0]},
                         {plane_.grid.axes[1], point[1]})
                 .value_or(0) /
             (window_[d].high - window_[d].low);
    };
    const Spot velocity{component(0) * box_.width, -component(1) * box_.height};
    const double speed = std::hypot(velocity.x, velocity.y);
    return std::isnormal(speed) ? std::optional(Spot{velocity.x / speed, velocity.y / speed}) : std::nullopt;
  }

 private:
  static double distance(Spot a, Spot b) { return std::hypot(a.x - b.x, a.y - b.y); }
  int bin(Spot spot) const {
    return static_cast<int>((spot.x - box_.left) / spacing) + 1 +
           columns_ * (static_cast<int>((spot.y - box_.top) / spacing) + 1);
  }

  bool is_near_a_line(Spot spot, double reach) const {
    for (int k = 0; k < 9; ++k) {
      const Polyline& others = passed_[bin(spot) + k % 3 - 1 + columns_ * (k / 3 - 1)];
      if (std::ranges::any_of(others, [&](Spot other) { return distance(spot, other) < reach; })) return true;
    }
    return false;
  }

  /// As a spiral does. Near its start it may be about to close.
  static bool winds_onto_itself(const Polyline& line) {
    constexpr std::size_t apart = 24;
    for (std::size_t i = apart; i + apart < line.size(); i += 3) {
      if (distance(line[i], line.back()) < closest / 2) return true;
    }
    return false;
  }

  /// By the midpoint rule, until the line closes, turns back, or nears another.
  Polyline follow(Spot seed, double length) const {
    constexpr std::size_t most_steps = 5000;
    Polyline line{seed};
    for (std::optional<Spot> heading = direction(seed); heading && line.size() < most_steps;) {
      const Spot here = line.back();
      const std::optional<Spot> midway =
          direction({here.x + length / 2 * heading->x, here.y + length / 2 * heading->y});
      if (!midway || midway->x * heading->x + midway->y * heading->y < 0.9) break;
      const Spot next{here.x + length * midway->x, here.y + length * midway->y};
      heading = direction(next);
      if (!heading || is_near_a_line(next, closest)) break;
      line.push_back(next);
      if (line.size() > 10 && distance(next, seed) < 2 * step) {
        line.push_back(seed);
        break;
      }
      if (winds_onto_itself(line)) break;
    }
    return line;
  }

  const Plane& plane_;
  Window window_;
  Rectangle box_;
  int columns_;
  std::vector<Polyline> passed_;  ///< the points of the lines so far, in square bins with a rim
};

}  // namespace

std::vector<Polyline> trace_streamlines(const Plane& plane, const Window& window, const Rectangle& box) {
  Tracer tracer(plane, window, box);
  std::vector<Polyline> lines;
  const auto try_seed = [&](Spot seed) {
    if (Polyline line = tracer.trace(seed); !line.empty()) lines.push_back(std::move(line));
  };
  std::size_t seeded_from = 0;
  const Int3 lattice{static_cast<int>(box.width / closest), static_cast<int>(box.height / closest), 1};
  for_each_index(lattice, [&](Int3 at) {
    // From the middle on, and each line seeds its neighbours before the lattice goes on.
    try_seed({box.left + closest * ((at[0] + lattice[0] / 2) % lattice[0] + 0.5),
              box.top + closest * ((at[1] + lattice[1] / 3) % lattice[1] + 0.5)});
    for (; seeded_from < lines.size(); ++seeded_from) {
      for (std::size_t i = 0; i < lines[seeded_from].size(); i += 4) {
        const Spot spot = lines[seeded_from][i];
        const Spot heading = tracer.direction(spot).value_or(Spot{});
        for (const double side : {spacing, -spacing}) try_seed({spot.x - side * heading.y, spot.y + side * heading.x});
      }
    }
  });
  return lines;
}

}  // namespace millrace
