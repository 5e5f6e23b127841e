// Records the kernels of kernels/step/tiled_bodies.hpp, and holds their lists.
#pragma once

#include "kernels/step/tiled_bodies.hpp"
#include "solver/step/context.hpp"

namespace millrace {

template <class T, int Dim>
class TiledBodies {
 public:
  TiledBodies(const Context<T, Dim>& context, const FusedWalls<T>& walls);

  const FusedWalls<T>& walls() const { return walls_; }

  /// Once the marching kernel and the open faces have given the stage's result.
  void impose_walls(Program& program, Moment moment, const FusedVelocities<T, Dim>& u, T* divergence) const;

  /// In place of the empty box's solve. After the first stage, `solved` must be another array than the pressure of `u`.
  void solve(Program& program, Moment moment, const FusedVelocities<T, Dim>& u, const PartialDivergence<T>& partial,
             T* divergence, T* solved) const;

  /// As the step is left, from the solves of its last stage and of the one before.
  StepPressure<T> hold_pressure(Program& program, const std::array<T*, 2>& solved) const;

 private:
  TiledStage<T, Dim> stage_of(Moment moment, const FusedVelocities<T, Dim>& u) const;

  const Context<T, Dim>& context_;
  FusedWalls<T> walls_;
  T* notes_;
  DeviceList<Int3> cells_;
  DeviceList<Int3> held_cells_;  ///< the same, with those in the halos
  DeviceList<SolidCell> solid_cells_;
};

}  // namespace millrace
