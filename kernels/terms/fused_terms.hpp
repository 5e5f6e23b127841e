// What the terms ask of a fused step's kernels. All zeros ask for nothing.
#pragma once

#include "kernels/terms/body_forces.hpp"
#include "kernels/terms/flow_rate.hpp"
#include "kernels/terms/scalar_stencil.hpp"
#include "kernels/terms/subgrid_kind.hpp"

namespace millrace {

template <class T>
struct FusedSubgridModel {
  SubgridKind kind;
  T constant;
  T rate_factor;  ///< see FindEddyViscosity
  std::array<const T*, 3> filter_factors;
  T* viscosity;
  const CellFlags* flags;  ///< null without bodies
};

template <class T>
struct FusedWalls;

/// A scalar as the marching kernel takes it.
template <class T>
struct FusedScalar {
  bool is_wanted;
  const T* values;
  T* result;
  T* carried;
  ProductField<T> source;
  bool is_implicit;
  bool is_bounded;
  ScalarStencil<T> stencil;
};

template <class T>
struct FusedTerms {
  FusedForces<T> forces;
  FusedSubgridModel<T> subgrid;
  FusedScalar<T> scalar;       ///< one with the central scheme, which the momentum kernel may take along
  const FusedWalls<T>* walls;  ///< on the host; null without bodies
  bool reads_velocity;  ///< in kernels of their own, which then need the pressure and the eddy viscosity's ghosts
  int words_moved;      ///< array entries that they add to a stage, per cell
};

/// For a velocity that has just been presented as an unprojected one.
struct ResetFusedState {
  Clock* clock;
  MeanPressureGradient* gradient;

  MILLRACE_HD void operator()() const {
    clock->swapped = 0;
    clock->entered_at = clock->state.step;
    clock->eddy_rate = 0;
    gradient->shift = {};
  }
};

}  // namespace millrace
