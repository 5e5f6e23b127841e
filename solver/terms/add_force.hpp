// How a term adds an acceleration, `force(c, here, at)`: component c on the high face of the cell `at`, whose offset
// is `here`.
#pragma once

#include "kernels/step/accelerate.hpp"
#include "solver/runtime/record.hpp"
#include "solver/terms/term.hpp"

namespace millrace {

/// Adds it to a stage or to the tendency inside the box, with the weights of the scheme in use. Raises `change`,
/// unless that is null, to the largest dt |f|.
template <class T, int Dim, class Force>
void add_inner_force(Program& program, const Context<T, Dim>& context, Moment moment, const std::string& name,
                     const Force& force, MaxNorm* change = nullptr) {
  const Fields<T>& f = context.fields;
  double kept_weight = moment.is_first_stage() ? wray::base_weight : 0;
  if (moment.is_stage() && context.plan.holds_pressure()) kept_weight = wray::carried_weight(moment.stage());
  const auto accelerate = [&](auto keeps) {
    return Accelerate<T, Dim, Force, decltype(keeps)::value>{
        f.geometry,     force,   f.flags, f.predicted, f.base, T(moment.is_stage() ? wray::weight(moment.stage()) : 1),
        T(kept_weight), f.clock, moment};
  };
  if (kept_weight != 0) {
    for_each(program, name, f.cells(), accelerate(std::true_type{}), change);
  } else {
    for_each(program, name, f.cells(), accelerate(std::false_type{}));
  }
}

/// Adds it on the pressure faces, if there are any.
template <class T, int Dim, class Force>
void add_face_force(Program& program, const Context<T, Dim>& context, const std::string& name, const Force& force) {
  if (!context.problem.has_face(FaceKind::pressure)) return;
  const Shell<Dim>& shell = context.boundaries.shell();
  for_each(program, name + " on faces", list_of(shell.size()),
           AddFaceForce<T, Dim, Force>{shell, context.fields.cells(), force, context.boundaries.face_force()});
}

/// Both.
template <class T, int Dim, class Force>
void add_force(Program& program, const Context<T, Dim>& context, Moment moment, const std::string& name,
               const Force& force) {
  add_inner_force(program, context, moment, name, force, context.projection.largest_change(moment));
  add_face_force(program, context, name, force);
}

}  // namespace millrace
