#include "solver/run/start.hpp"

#include "solver/error.hpp"
#include "solver/io/stored_start.hpp"
#include "solver/step/choose_levels.hpp"

namespace millrace {

Plan plan_start(const Case& setup, const Laying& laying) {
  Plan plan(setup, laying);
  if (setup.problem.initial_file.empty()) return plan;
  plan.levels = choose_levels(setup.problem, plan.solid.get(), stored_ranges(setup.problem));
  plan.starts_with_pressure = has_fitting_pressure(setup.problem, plan.solid.get());
  return plan;
}

Plan plan_resume(const Case& setup, const Checkpoint& checkpoint, const Laying& laying) {
  Plan plan(setup, laying);
  plan.levels = checkpoint.levels.value_or(Levels(setup.problem));
  if (plan.levels.scalars.size() != setup.problem.scalars.size())
    throw InputError(checkpoint.path.string() + ": /state/levels does not fit the case");
  return plan;
}

}  // namespace millrace
