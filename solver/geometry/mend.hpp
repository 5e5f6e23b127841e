// From the triangles that a file has to the surface of a solid.
#pragma once

#include <optional>

#include "solver/geometry/mesh.hpp"

namespace millrace {

struct Mending {
  std::size_t open_edges = 0;  ///< around the holes that were capped
  Point first_opening{};
  bool oriented = true;  ///< whether all neighbouring triangles agree on which side is outside
};

/// The level down to which the ground under a sheet is solid.
struct Bedrock {
  int axis;
  double level;
};

/// Makes a mesh watertight. It welds the mesh, joins vertices that only rounding keeps apart, counts a face that is
/// given for both its sides once, and caps each hole. With `bedrock`, the outer rims are first drawn down to that.
Mending mend(Mesh& mesh, const std::optional<Bedrock>& bedrock = {});

}  // namespace millrace
