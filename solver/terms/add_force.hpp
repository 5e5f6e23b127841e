#pragma once

#include "kernels/terms/body_forces.hpp"
#include "solver/runtime/record.hpp"
#include "solver/terms/term.hpp"

namespace millrace {

/// Adds an acceleration, `force(c, here, at)`, to a stage or to the tendency, with the weights of the scheme in use.
/// Raises `change`, if given, to the largest dt |f|.
template <class T, int Dim, class Force, class... Change>
void add_force(Program& program, const Context<T, Dim>& context, Moment moment, const std::string& name,
               const Force& force, Change... change) {
  const Fields<T>& f = context.fields;
  double kept_weight = moment.is_first_stage() ? wray::base_weight : 0;
  if (moment.is_stage() && context.plan.holds_pressure()) kept_weight = wray::carried_weight(moment.stage());
  for_each(program, name, f.cells(),
           Accelerate<T, Dim, Force>{f.geometry, force, f.flags, f.predicted, f.base,
                                     T(moment.is_stage() ? wray::weight(moment.stage()) : 1), T(kept_weight), f.clock,
                                     moment},
           change...);
}

}  // namespace millrace
