// The capacitance method's tables, built on the host.
//
// With A the empty box's Laplacian, S its part over the closed faces (both positive, and integrated over the cells),
// and Z the patches' indicators, let W = Z' S. The dipoles z then solve (W Z - W A^-1 W') z = W phi.
#pragma once

#include "solver/geometry/pressure_plan.hpp"

namespace millrace {

/// One entry of W. Each row is scaled so that W Z has a diagonal of ones.
struct PatchWeight {
  int patch;
  Int3 cell;
  int cells_patch;  ///< -1 in the solid
  double weight;
};

/// Sorted by patch. Empty for another method.
std::vector<PatchWeight> find_patch_weights(const BodyGeometry& solid, const PressurePlan& plan,
                                            std::vector<double>& scales);

/// Inverts a symmetric matrix with eigenvalues from 0 to about 1, but for those that are under `noise`. A
/// constant in a sealed region moves no fluid, and has such an eigenvalue.
void invert_filtered(std::vector<double>& matrix, int size, double noise);

}  // namespace millrace
