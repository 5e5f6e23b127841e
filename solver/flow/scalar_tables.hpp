// A scalar's cells, and the links through which it meets the box and the bodies, in the solver's order of axes.
#pragma once

#include "kernels/scalars.hpp"
#include "solver/bodies/solid.hpp"
#include "solver/flow/lists.hpp"

namespace millrace {

/// A problem in the case's own order of axes, and how the solver takes them.
struct Scene {
  const Problem& problem;
  const Solid* solid;  ///< null without bodies
  Int3 order;
};

struct ScalarTables {
  ScalarTables(Device& device, const Scene& scene, const Scalar& scalar, const Layout& layout);

  /// A cell is active if the scalar lives in it, and a face open if it lies between two such cells.
  const Openings* openings;
  DeviceList<ScalarLink> links;
  DeviceList<int> first_link;
  std::vector<DeviceList<int>> members;  ///< the links of each boundary
};

}  // namespace millrace
