// The lists that the kernels of zones.hpp run over on this rank, in the solver's order of axes.
#pragma once

#include "kernels/terms/zones.hpp"
#include "solver/step/lists.hpp"
#include "solver/step/plan.hpp"

namespace millrace {

template <class T>
struct ZoneTables {
  ZoneTables(Device& device, const Plan& plan, const Layout& layout);

  /// A zone's resistance, or its fan.
  struct Part {
    Block cells;  ///< in the list
    Int3 modes;   ///< of each component, or -1
    bool is_fan;
  };

  std::vector<Part> parts;
  std::vector<Block> batches;  ///< of whole parts that share no face
  DeviceList<ZoneCell> cells;
  const ZoneFaces<T>* faces;
  ZoneMode* modes;  ///< the resistances', and then the fans'
  int mode_count;
  int first_fan = 0;
  std::vector<std::string> fan_names;
  DeviceList<Int3> changed_cells;  ///< on either side of a face
};

}  // namespace millrace
