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

inline FusedChoice refuse_to_fuse(const std::string& what) { return {nullptr, "the fused steps do not take " + what}; }

/// For small 2D grids: kernels/tuned/strips.cuh. Null if the case has something that they lack.
template <class T>
std::unique_ptr<Step> make_strip_step(const Context<T, 2>& context, const Terms<T, 2>& terms);

/// For the others: kernels/tuned/march.cuh.
template <class T, int Dim>
FusedChoice make_tile_step(const Context<T, Dim>& context, const Terms<T, Dim>& terms);

}  // namespace millrace
