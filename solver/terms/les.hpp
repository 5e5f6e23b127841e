// Records a case's large-eddy model. Without one, nothing is recorded.
#pragma once

#include "solver/step/boundaries.hpp"

namespace millrace {

template <class T, int Dim>
class SubgridModel {
 public:
  SubgridModel(Device& device, const Problem& problem, const Fields<T>& fields, const Shell<Dim>& shell);

  /// Finds the viscosity of a velocity with ghosts. At the end of a step that also limits the next.
  void update(Program& program, bool ends_step) const;
  /// Adds the model's force f, as Flow::accelerate() does. `clock` is null for a tendency.
  void accelerate(Program& program, double weight, double base_weight, const Clock* clock) const;
  /// Returns where the dissipation over the box will be, or null.
  const double* measure(Program& program) const;

 private:
  const Problem& problem_;
  const Fields<T>& fields_;
  const Shell<Dim>& shell_;
  std::array<const T*, 3> filter_factors_{};
  double* dissipation_ = nullptr;
};

}  // namespace millrace
