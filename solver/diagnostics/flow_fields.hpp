#pragma once

#include "kernels/diagnostics/flow_values.hpp"
#include "solver/step/context.hpp"

namespace millrace {

/// As that moment starts, without the pressure. The terms that own those fields must have been made.
template <class T, int Dim>
FlowFields<T> flow_fields(const Context<T, Dim>& context, Moment moment) {
  const Fields<T>& f = context.fields;
  const Plan& plan = context.plan;
  std::vector<CentredField<T>> scalars(f.scalars.size());
  for (std::size_t i = 0; i < scalars.size(); ++i)
    scalars[i] = {f.scalars[i].before(moment), f.scalars[i].flags, plan.levels.scalars[i].level, f.scalars[i].links};
  return {f.geometry,
          f.velocity,
          plan.solid != nullptr ? f.flags : nullptr,
          f.apertures,
          f.eddy_viscosity,
          context.device.upload(scalars),
          {},
          plan.orient(plan.levels.pressure),
          plan.problem().density};
}

}  // namespace millrace
