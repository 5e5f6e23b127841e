#include "solver/step/capacitance.hpp"

#include <Eigen/Cholesky>
#include <map>

namespace millrace {

std::vector<PatchWeight> find_patch_weights(const BodyGeometry& solid, const PressurePlan& plan,
                                            std::vector<double>& scales) {
  if (plan.method != PressureMethod::capacitance) return {};
  const Mask& mask = solid.mask;
  const auto patch_at = [&](Int3 at) {
    const auto number = [&](const SurfaceCell& cell) { return mask.grid().number(cell.at); };
    return mask.is_active(at) ? std::ranges::lower_bound(plan.cells, mask.grid().number(at), {}, number)->patch : -1;
  };
  std::map<std::pair<int, Int3>, double> sums;
  std::vector<double> diagonal(plan.patch_count);
  for (const SurfaceCell& cell : plan.cells) {
    for (int side = 0; side < 2 * mask.dimensions(); ++side) {
      const int c = axis_of(side);
      const FaceIndex face{c, mask.wrap(cell.at + along(c, is_high(side) ? 0 : -1))};
      const Int3 beyond = mask.wrap(cell.at + along(c, is_high(side) ? 1 : -1));
      if (!is_closed(mask, face) || patch_at(beyond) == cell.patch) continue;
      const double conductance = (mask.is_inner(face) ? 1 : 2) * mask.area(face, c) / mask.length(face, c);
      diagonal[cell.patch] += conductance;
      sums[{cell.patch, cell.at}] += conductance;
      if (mask.is_inner(face)) sums[{cell.patch, beyond}] -= conductance;
    }
  }
  scales.clear();
  for (const double sum : diagonal) scales.push_back(sum > 0 ? 1 / std::sqrt(sum) : 0);
  std::vector<PatchWeight> weights;
  weights.reserve(sums.size());
  for (const auto& [place, sum] : sums)
    weights.push_back({place.first, place.second, patch_at(place.second), scales[place.first] * sum});
  return weights;
}

/// With R the inverse of the matrix plus the noise, it is R M R.
void invert_filtered(std::vector<double>& matrix, int size, double noise) {
  Eigen::Map<Eigen::MatrixXd> result(matrix.data(), size, size);
  for (int j = 0; j < size; ++j) {
    for (int i = 0; i < j; ++i) result(i, j) = result(j, i) = (result(i, j) + result(j, i)) / 2;
  }
  Eigen::LLT<Eigen::MatrixXd> factors;
  while (factors.compute(result + noise * Eigen::MatrixXd::Identity(size, size)).info() != Eigen::Success && noise < 1)
    noise *= 10;
  factors.solveInPlace(result);
  factors.solveInPlace(result);
}

}  // namespace millrace
