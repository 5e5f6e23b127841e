// An axis that is alike at both ends has even and odd modes. Each kind belongs to an operator on half the axis, so a
// dense product takes half the work.
#pragma once

#include <optional>
#include <span>

#include "solver/linear/poisson/pass.hpp"

namespace millrace {

/// The even modes act on the sums of mirrored cells, laid over the lower half of the axis. The odd ones act on their
/// differences, laid over the upper half. Going forward and backward doubles a field.
struct MirroredModes {
  static constexpr double gain = 2;

  std::array<Modes, 2> halves;
};

/// Nothing if the axis is short, or has an odd number of cells, or differs at its ends. See find_modes().
std::optional<MirroredModes> find_mirrored_modes(const AxisOperator& op, bool sizes_only);

/// The dense pass of kernels/tuned/dense_panel.cuh, with one set of modes or with those of the two halves. Null if the
/// grid or the card does not suit it.
template <class T>
std::unique_ptr<Pass<T>> make_dense_panel_pass(Device& device, const Geometry<T>& geometry, int axis,
                                               std::span<const Modes> modes);

}  // namespace millrace
