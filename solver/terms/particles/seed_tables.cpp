#include "solver/terms/particles/seed_tables.hpp"

#include <fmt/format.h>

#include <random>

#include "solver/error.hpp"

namespace millrace {

std::vector<Particle> seed_particles(const Plan& plan, const Cloud& cloud, int count) {
  constexpr int most_tries = 1000000;
  const Grid& grid = plan.problem().grid;
  const auto is_solid = [&](const Point& point) {
    return plan.solid != nullptr && plan.solid->mask.owner(Mask::centres, grid.cell_at(point)) != 0;
  };
  std::mt19937_64 random(cloud.seed);
  const auto random_place = [&] {
    for (int tries = 0; tries < most_tries; ++tries) {
      Point point{};
      for (int d = 0; d < grid.dimensions(); ++d)
        point[d] = std::lerp(cloud.low[d], cloud.high[d], static_cast<double>(random() >> 11) * 0x1p-53);
      if (!is_solid(point)) return point;
    }
    throw InputError(fmt::format("particles.{}.within: there is no fluid in that part of the box", cloud.name));
  };
  std::vector<std::pair<std::size_t, Particle>> numbered(count);
  for (int i = 0; i < count; ++i) {
    const Point place = cloud.points.empty() ? random_place() : cloud.points[i];
    if (is_solid(place))
      throw InputError(
          fmt::format("particles.{}.points: {} lies in a body", cloud.name, to_text(place, grid.dimensions())));
    const double release = std::lerp(cloud.release_start, cloud.release_end, static_cast<double>(i) / cloud.count);
    numbered[i] = {grid.number(grid.cell_at(place)),
                   {place, cloud.velocity.value_or(Point{}), release, Particle::waiting, {}, 0}};
  }
  if (cloud.points.empty()) std::ranges::stable_sort(numbered, {}, &std::pair<std::size_t, Particle>::first);
  std::vector<Particle> particles(count);
  std::ranges::transform(numbered, particles.begin(), &std::pair<std::size_t, Particle>::second);
  return particles;
}

}  // namespace millrace
