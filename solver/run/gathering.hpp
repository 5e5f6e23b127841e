// Lets the first rank read a snapshot that all ranks hold parts of, without ever holding a whole field.
#pragma once

#include <functional>

#include "solver/grid/grid.hpp"
#include "solver/runtime/ranks.hpp"
#include "solver/state/snapshot.hpp"

namespace millrace {

/// The first rank calls `read` with a snapshot of the whole grid, which fetches bricks of values as they are needed,
/// and is fastest in the order of a file. The others serve it until that returns.
void read_gathered(const Ranks& ranks, const Grid& grid, const Snapshot& own,
                   const std::function<void(const Snapshot&)>& read);

}  // namespace millrace
