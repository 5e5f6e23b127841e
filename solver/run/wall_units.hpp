// Whether the grid resolves the flow at the walls, judged by the first cell's distance in wall units, y+.
#pragma once

#include "solver/runtime/ranks.hpp"
#include "solver/state/snapshot.hpp"

namespace millrace {

/// Whole lines, for each face and body whose first cells lie beyond the viscous sublayer on average.
std::vector<std::string> wall_warnings(const Problem& problem, const Snapshot& snapshot, const Ranks& ranks);

}  // namespace millrace
