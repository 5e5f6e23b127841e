// The mean shear stress on each wall of the box.
#pragma once

#include "kernels/diagnostics/history.hpp"
#include "kernels/step/ghosts.hpp"

namespace millrace {

/// Each face has a slot for each axis along it. A point's weights turn its velocity differences across the face into
/// its share of the mean stress. The ghosts are filled on the way, which spares a small grid a launch.
template <class T, int Dim>
struct MeasureShear {
  static constexpr int slots = 2 * Dim * (Dim - 1);

  FillVelocityGhosts<T, Dim> ghosts;
  const std::array<double, Dim - 1>* weights;
  std::array<int, slots> column_of_slot;  ///< or -1
  HistoryColumns row;

  MILLRACE_HD static int component(int face, int k) {
    return k == 0 ? Shell<Dim>::fast_axis(face) : Shell<Dim>::slow_axis(face);
  }

  struct Value {
    std::array<double, slots> sums{};
    MILLRACE_HD void merge(const Value& other) {
      for (int i = 0; i < slots; ++i) sums[i] += other.sums[i];
    }
  };

  MILLRACE_HD Value operator()(Int3 number) const {
    ghosts(number);
    const FacePoint point = ghosts.shell.point(number[0]);
    Value value;
    for (int k = 0; k < Dim - 1; ++k) {
      const double weight = weights[number[0]][k];
      if (weight == 0) continue;
      const T* u = ghosts.velocity[component(point.face, k)] + ghosts.layout(point.at);
      const double stress = weight * (u[ghosts.layout(point.inward())] - u[0]);
      for (int face = 0; face < 2 * Dim; ++face) value.sums[face * (Dim - 1) + k] = face == point.face ? stress : 0;
    }
    return value;
  }

  MILLRACE_HD void finish(const Value& total) const {
    for (int i = 0; i < slots; ++i) {
      if (column_of_slot[i] >= 0) row[column_of_slot[i]] = total.sums[i];
    }
  }
};

}  // namespace millrace
