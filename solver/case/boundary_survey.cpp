#include "solver/case/boundary_survey.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace millrace {
namespace {

struct FaceTotals {
  double inward = 0;
  double gross = 0;
};

FaceTotals survey_face(const Problem& problem, int face, double time, BoundarySurvey& survey) {
  const Grid& grid = problem.grid;
  const int normal = axis_of(face);
  Int3 extent = grid.cells();
  const Int3 layer = along(normal, is_high(face) ? extent[normal] - 1 : 0);
  extent[normal] = 1;
  FaceTotals totals;
  for_each_index(extent, [&](Int3 on_face) {
    const Int3 at = on_face + layer;
    double speed = 0;
    for (int c = 0; c < grid.dimensions(); ++c) {
      std::array<double, 3> point = grid.centre(at);
      point[c] = grid.axes[c].faces()[at[c] + 1];
      point[normal] = is_high(face) ? grid.axes[normal].high() : grid.axes[normal].low();
      const double value = problem.faces[face].velocity[c](point, time);
      if (!std::isfinite(value) && survey.not_finite.empty()) {
        survey.not_finite =
            fmt::format("{} on {} is not finite at ({:g}), t = {:g}", component_names[c], face_names[face],
                        fmt::join(point.begin(), point.begin() + grid.dimensions(), ", "), time);
      }
      speed += std::abs(value) / grid.axes[c].width(at[c]);
      if (c != normal) continue;
      const double flux = value * grid.cell_volume(at) / grid.axes[c].width(at[c]);
      totals.inward += is_high(face) ? -flux : flux;
      totals.gross += std::abs(flux);
    }
    survey.speed = std::max(survey.speed, speed);
  });
  return totals;
}

}  // namespace

BoundarySurvey survey_boundaries(const Problem& problem, double end) {
  constexpr int later_times = 64;
  constexpr double horizon_without_end = 100;
  constexpr double golden = 0.6180339887498949;  // spreads the times so that no period hides between them
  const double horizon = end == never ? horizon_without_end : end;
  const bool changes = std::ranges::any_of(problem.faces, &Face::depends_on_time);

  BoundarySurvey survey;
  std::array<FaceTotals, face_count> totals{};
  std::vector<std::pair<double, FaceTotals>> sums;
  for (int sample = 0; sample <= (changes ? later_times : 0); ++sample) {
    const double time = sample == later_times ? horizon : horizon * std::fmod(sample * golden, 1.0);
    FaceTotals sum;
    for (int face = 0; face < 2 * problem.grid.dimensions(); ++face) {
      if (!is_prescribed(problem.faces[face].kind)) continue;
      if (sample == 0 || problem.faces[face].depends_on_time()) totals[face] = survey_face(problem, face, time, survey);
      sum.inward += totals[face].inward;
      sum.gross += totals[face].gross;
    }
    sums.emplace_back(time, sum);
  }

  // An instant at which the inflows pass through zero holds only rounding errors.
  double largest_gross = 0;
  for (const auto& [time, sum] : sums) largest_gross = std::max(largest_gross, sum.gross);
  for (const auto& [time, sum] : sums) {
    if (sum.gross <= 1e-9 * largest_gross || std::abs(sum.inward) <= survey.imbalance * sum.gross) continue;
    survey.imbalance = std::abs(sum.inward) / sum.gross;
    survey.imbalance_time = time;
  }
  return survey;
}

}  // namespace millrace
