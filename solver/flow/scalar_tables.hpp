// A scalar's cells, and the links through which it meets the box and the bodies, in the solver's order of axes.
#pragma once

#include "kernels/scalars.hpp"
#include "solver/bodies/solid.hpp"
#include "solver/flow/lists.hpp"
#include "solver/flow/scene.hpp"
#include "solver/pressure/helmholtz.hpp"

namespace millrace {

struct ScalarTables {
  /// Also fills `ties`, unless that is null.
  ScalarTables(Device& device, const Scene& scene, const Scalar& scalar, const Layout& layout, Ties* ties);

  /// A cell is active if the scalar lives in it, and a face open if it lies between two such cells.
  const Openings* openings;
  DeviceList<ScalarLink> links;
  DeviceList<int> first_link;
  std::vector<DeviceList<int>> members;  ///< the links of each boundary
};

}  // namespace millrace
