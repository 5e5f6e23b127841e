// The fused GPU steps. Between their kernels the state is an unprojected velocity and its pressure.
#pragma once

#include "solver/step/step.hpp"
#include "solver/terms/terms.hpp"

namespace millrace {

struct FusedChoice {
  std::unique_ptr<Step> step;  ///< null if the general step must do
  std::string why_not;         ///< on a GPU, unless the case asks for another path
};

/// The one place that decides whether a case is fused. A term is left to the general step unless it says otherwise.
template <class T, int Dim>
FusedChoice choose_fused_step(const Context<T, Dim>& context, const Terms<T, Dim>& terms);

// Each is null if the case has something that it lacks.

/// For small 2D grids: kernels/tuned/strips.cuh.
template <class T>
std::unique_ptr<Step> make_strip_step(const Context<T, 2>& context);

/// For large grids: kernels/tuned/march.cuh.
template <class T, int Dim>
std::unique_ptr<Step> make_tile_step(const Context<T, Dim>& context);

}  // namespace millrace
