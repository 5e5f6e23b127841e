// The lists that the kernels of immersed.hpp and loads.hpp run over, in the solver's order of axes.
#pragma once

#include "kernels/terms/loads.hpp"
#include "solver/step/lists.hpp"
#include "solver/step/plan.hpp"

namespace millrace {

template <class T>
struct BodyTables {
  BodyTables(Device& device, const Plan& plan, const Layout& layout);

  DeviceList<CutLink<T>> links;
  DeviceList<int> first_link;
  DeviceList<Offset> held;
  DeviceList<SurfacePoint> surface_points;
  DeviceList<ContactPoint> contacts;
  DeviceList<DrivenVolume> driven;
  std::vector<DeviceList<Lever>> levers;  ///< this and the next for each body
  std::vector<DeviceList<Int3>> surface_cells;
  std::vector<DeviceList<PortFace>> regions;
};

/// For each of all the bodies' loads, its weight in a total's column.
std::vector<double> weights_in_total(const BodyGeometry& solid, const Total& total, const Loads& weights);

}  // namespace millrace
