// The marching kernels that are compiled. Each precision has a source of its own, since they take long.
#pragma once

#include "kernels/tuned/march.cuh"
#include "solver/step/fused/march_choice.cuh"

namespace millrace {

template <class T, int Dim, int UniformAxes>
void (*march_kernel_among(MarchKind kind, int stage))(MarchJob<T>) {
  using enum MarchKind;
  // An axis that is implicit alone is seldom uniform, so it always gets tables.
  constexpr int implicit_axes = smaller(UniformAxes, Dim - 1);
  if constexpr (sizeof(T) == 8) {
    if (kind == implicit) return march_kernel<T, Dim, implicit, implicit_axes>;
    if (kind == implicit_subgrid) return march_kernel<T, Dim, implicit_subgrid, implicit_axes>;
  }
  if (kind == forced) return march_kernel<T, Dim, forced, UniformAxes>;
  if (kind == subgrid) return march_kernel<T, Dim, subgrid, UniformAxes>;
  if (kind == eddy_viscosity) return march_kernel<T, Dim, eddy_viscosity, UniformAxes>;
  if (kind == scalar) return march_kernel<T, Dim, scalar, UniformAxes>;
  if (stage == 0) return march_kernel<T, Dim, plain, UniformAxes, 0>;
  return stage == 1 ? march_kernel<T, Dim, plain, UniformAxes, 1> : march_kernel<T, Dim, plain, UniformAxes, 2>;
}

template <class T, int Dim>
void (*march_kernel_for(MarchKind kind, int uniform_axes, int stage))(MarchJob<T>) {
  if (uniform_axes == Dim) return march_kernel_among<T, Dim, Dim>(kind, stage);
  return uniform_axes == Dim - 1 ? march_kernel_among<T, Dim, Dim - 1>(kind, stage)
                                 : march_kernel_among<T, Dim, 0>(kind, stage);
}

}  // namespace millrace
