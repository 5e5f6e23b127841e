// The lists that the kernels of walls.hpp and loads.hpp run over, in the solver's order of axes.
#pragma once

#include "kernels/terms/loads.hpp"
#include "solver/geometry/body_geometry.hpp"
#include "solver/linear/krylov/coarsening.hpp"
#include "solver/step/lists.hpp"

namespace millrace {

template <class T>
struct BodyTables {
  /// Entry d of `order` is the case's axis that the solver calls d.
  BodyTables(Device& device, const BodyGeometry& solid, Int3 order, const Layout& layout);

  DeviceList<CutLink<T>> links;
  DeviceList<int> first_link;
  DeviceList<Offset> held;
  DeviceList<SurfacePoint> surface_points;
  DeviceList<ContactPoint> contacts;
  std::vector<DeviceList<Lever>> levers;  ///< for each body
  std::vector<DeviceList<PortFace>> regions;
};

}  // namespace millrace
