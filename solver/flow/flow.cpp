#include "solver/flow/flow.hpp"

#include "kernels/momentum.hpp"
#include "solver/flow/tables.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {
namespace {

template <class T>
Fields<T> allocate_fields(Device& device, const Problem& problem) {
  const Geometry<T> geometry = upload_geometry<T>(device, problem);
  const auto vector = [&] { return allocate_vector<T>(device, geometry.layout, problem.grid.dimensions()); };
  return {geometry, vector(), vector(), vector(), device.allocate<Clock>(1), T(problem.viscosity)};
}

template <int Dim, int Stage, class T>
Predict<T, Dim, Stage> predictor(const Fields<T>& f) {
  return {f.geometry, f.velocity, f.predicted, f.base, f.clock, f.viscosity};
}

}  // namespace

template <class T, int Dim>
Flow<T, Dim>::Flow(Program& setup, const Problem& equations, bool tuned_solver)
    : problem(equations),
      fields(allocate_fields<T>(setup.device(), problem)),
      boundaries(setup.device(), problem, fields),
      solver(setup, fields.geometry, pressure_operators(problem), tuned_solver) {}

template <class T, int Dim>
void Flow<T, Dim>::predict(Program& program, int stage) const {
  if (stage == 0) {
    for_each(program, "momentum", cells(), predictor<Dim, 0>(fields));
  } else if (stage == 1) {
    for_each(program, "momentum", cells(), predictor<Dim, 1>(fields));
  } else {
    for_each(program, "momentum", cells(), predictor<Dim, 2>(fields), member_of(fields.clock, &Clock::speed_peak));
  }
}

template <class T, int Dim>
void Flow<T, Dim>::solve_pressure(Program& program) const {
  solver.record(program, fields.predicted);
  boundaries.fill_pressure_ghosts(program, solver.pressure());
}

template <class T, int Dim>
void Flow<T, Dim>::project(Program& program, bool note_change) const {
  solve_pressure(program);
  if (note_change) {
    for_each(program, "correct", cells(),
             Correct<T, Dim, true>{fields.geometry, fields.predicted, fields.velocity, solver.pressure(), fields.base},
             member_of(fields.clock, &Clock::change_peak));
  } else {
    for_each(program, "correct", cells(),
             Correct<T, Dim>{fields.geometry, fields.predicted, fields.velocity, solver.pressure()});
  }
  boundaries.correct_low_faces(program, solver.pressure());
  boundaries.fill_velocity_ghosts(program);
}

template <class T, int Dim>
void Flow<T, Dim>::initialise(Program& program, Peak* acceleration) const {
  const Geometry<T>& geometry = fields.geometry;
  boundaries.evaluate(program);
  for_each(program, "initial velocity", cells() + Int3{1, 1, Dim == 3 ? 1 : 0},
           EvaluateInitial<T, Dim>{geometry, problem.face_kinds(),
                                   upload_code(program.device(), problem.initial_velocity), fields.predicted});
  boundaries.complete_initial(program);
  project(program);
  for_each(program, "speed", cells(), Speed<T, Dim>{geometry, fields.velocity},
           member_of(fields.clock, &Clock::speed_peak));

  // `base` is free, and takes the projected tendency.
  find_pressure(program);
  for_each(program, "correct", cells(), Correct<T, Dim>{geometry, fields.predicted, fields.base, solver.pressure()});
  for_each(program, "rate of change", cells(), LargestInside<T, Dim>{geometry, fields.base},
           member_of(fields.clock, &Clock::change_peak));
  for_each(program, "speed", cells(), Speed<T, Dim>{geometry, fields.base}, acceleration);
}

template <class T, int Dim>
void Flow<T, Dim>::find_pressure(Program& program) const {
  for_each(program, "tendency", cells(),
           Tendency<T, Dim>{fields.geometry, fields.velocity, fields.predicted, fields.viscosity});
  boundaries.complete_tendency(program);
  solve_pressure(program);
}

template <class T, int Dim>
void Flow<T, Dim>::measure(Program& program, HistoryRow* rows) const {
  reduce(program, "history row", cells(),
         MeasureHistory<T, Dim>{fields.geometry, fields.velocity, problem.viscosity, problem.grid.volume(),
                                fields.clock, rows});
}

template class Flow<float, 2>;
template class Flow<float, 3>;
template class Flow<double, 2>;
template class Flow<double, 3>;

}  // namespace millrace
