#include "solver/run/rank_limits.hpp"

#include <fmt/format.h>

#include "solver/error.hpp"

namespace millrace {

void require_terms_for_ranks(const Case& setup, int ranks) {
  if (ranks == 1) return;
  if (setup.problem.turbulence.models_walls) throw InputError("turbulence.walls: modelled walls run on one rank only");
  if (!setup.output.spectra.empty()) throw InputError("output.spectra: these are found on one rank only");
  for (const Body& body : setup.problem.bodies) {
    if (body.motion) throw InputError("bodies." + body.name + ".motion: moving bodies run on one rank only");
  }
  for (const Scalar& scalar : setup.problem.scalars) {
    if (scalar.has_solids())
      throw InputError("scalars." + scalar.name + ".solids: conducting solids run on one rank only");
  }
}

void require_divisible(const Plan& plan, int ranks) {
  if (ranks == 1) return;
  const Grid& grid = plan.problem().grid;
  const int last = plan.order[grid.dimensions() - 1];
  const int most = grid.axes[last].cells() / 2;
  if (ranks <= most) return;
  throw InputError(fmt::format("domain: {} cells can go to at most {} ranks, since each needs two cells along {}",
                               grid.shape(), most, axis_names[last]));
}

}  // namespace millrace
