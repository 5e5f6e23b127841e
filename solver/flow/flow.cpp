#include "solver/flow/flow.hpp"

#include "kernels/momentum.hpp"
#include "solver/flow/axis_order.hpp"
#include "solver/flow/tables.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {
namespace {

template <class T>
Acceleration<T> allocate_acceleration(Device& device, const Problem& problem, const Layout& layout, bool is_field) {
  if (is_field) return {{}, allocate_vector<T>(device, layout, problem.grid.dimensions())};
  return {{T(problem.acceleration[0]()), T(problem.acceleration[1]()), T(problem.acceleration[2]())}, {}};
}

template <class T>
Fields<T> allocate_fields(Device& device, const Problem& problem) {
  const Geometry<T> geometry = upload_geometry<T>(device, problem);
  const auto vector = [&] { return allocate_vector<T>(device, geometry.layout, problem.grid.dimensions()); };
  Fields<T> fields{geometry, vector(), vector(), vector(), device.allocate<Clock>(1), T(problem.viscosity),
                   {},       nullptr,  nullptr};
  fields.acceleration = allocate_acceleration<T>(device, problem, geometry.layout,
                                                 problem.has_feedback() || !is_constant(problem.acceleration));
  if (!problem.bodies.empty()) {
    fields.openings = device.allocate<Openings>(geometry.layout.size, geometry.layout.origin);
    fields.held_pressure = device.allocate<T>(geometry.layout.size, geometry.layout.origin);
  }
  return fields;
}

template <int Dim, int Stage, class T>
Predict<T, Dim, Stage> predictor(const Fields<T>& f) {
  return {f.geometry, f.velocity, f.predicted, f.base, f.clock, f.viscosity};
}

}  // namespace

template <class T, int Dim>
Flow<T, Dim>::Flow(Program& setup, const Scene& scene, bool tuned_solver, int rows)
    : problem(reorder_axes(scene.problem, scene.order)),
      fields(allocate_fields<T>(setup.device(), problem)),
      boundaries(setup.device(), problem, fields),
      solver(setup, fields.geometry, pressure_operators(problem), tuned_solver),
      scalars(setup, scene, problem, fields, boundaries, rows),
      acceleration_code_(upload_code(setup.device(), problem.acceleration)),
      prescribed_(problem.has_feedback() ? allocate_acceleration<T>(setup.device(), problem, fields.geometry.layout,
                                                                    !is_constant(problem.acceleration))
                                         : fields.acceleration) {
  if (!is_constant(problem.acceleration)) evaluate_acceleration(setup, 0);
}

template <class T, int Dim>
void Flow<T, Dim>::evaluate_acceleration(Program& program, int stage) const {
  for_each(program, "acceleration values", cells(),
           EvaluateAcceleration<T, Dim>{fields.geometry, acceleration_code_, prescribed_.field, fields.clock, stage});
}

/// A stage of -1 stands for the tendency at the clock's time.
template <class T, int Dim>
void Flow<T, Dim>::accelerate(Program& program, int stage, double weight, double base_weight, Peak* change) const {
  if (!problem.is_forced()) return;
  if (depends_on_time(problem.acceleration)) evaluate_acceleration(program, larger(stage, 0));
  if (problem.has_feedback()) {
    const Point& rotation = problem.rotation;
    for_each(program, "sum accelerations", cells(),
             SumAccelerations<T, Dim>{fields.geometry.layout,
                                      prescribed_,
                                      fields.velocity,
                                      fields.acceleration.field,
                                      {T(rotation[0]), T(rotation[1]), T(rotation[2])},
                                      T(problem.drag)});
    scalars.add_buoyancy(program, larger(stage, 0));
  }
  const Accelerate<T, Dim> add{
      fields.geometry, fields.acceleration, fields.openings, fields.predicted,
      fields.base,     T(weight),           T(base_weight),  stage < 0 ? nullptr : fields.clock};
  if (change != nullptr) {
    for_each(program, "accelerate", cells(), add, change);
  } else {
    for_each(program, "accelerate", cells(), add);
  }
}

template <class T, int Dim>
void Flow<T, Dim>::predict(Program& program, int stage) const {
  if (stage == 0) {
    for_each(program, "momentum", cells(), predictor<Dim, 0>(fields));
  } else if (stage == 1) {
    for_each(program, "momentum", cells(), predictor<Dim, 1>(fields));
  } else {
    for_each(program, "momentum", cells(), predictor<Dim, 2>(fields), member_of(fields.clock, &Clock::speed_peak));
  }
  accelerate(program, stage, wray::weight(stage), stage == 0 ? wray::base_weight : 0);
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
void Flow<T, Dim>::evaluate_initial(Program& program) const {
  boundaries.evaluate(program);
  for_each(program, "initial velocity", cells() + Int3{1, 1, Dim == 3 ? 1 : 0},
           EvaluateInitial<T, Dim>{fields.geometry, problem.face_kinds(),
                                   upload_code(program.device(), problem.initial_velocity), fields.predicted});
  boundaries.complete_initial(program);
  scalars.initialise(program);
}

template <class T, int Dim>
void Flow<T, Dim>::evaluate_tendency(Program& program) const {
  for_each(program, "tendency", cells(),
           Tendency<T, Dim>{fields.geometry, fields.velocity, fields.predicted, fields.viscosity});
  accelerate(program, -1, 1, 0);
  boundaries.complete_tendency(program);
}

template <class T, int Dim>
void Flow<T, Dim>::note_start(Program& program, Peak* acceleration) const {
  const Geometry<T>& geometry = fields.geometry;
  for_each(program, "speed", cells(), Speed<T, Dim>{geometry, fields.velocity},
           member_of(fields.clock, &Clock::speed_peak));
  for_each(program, "rate of change", cells(), LargestInside<T, Dim>{geometry, fields.base},
           member_of(fields.clock, &Clock::change_peak));
  for_each(program, "speed", cells(), Speed<T, Dim>{geometry, fields.base}, acceleration);
}

template <class T, int Dim>
void Flow<T, Dim>::initialise(Program& program, Peak* acceleration) const {
  evaluate_initial(program);
  project(program);
  find_pressure(program);
  for_each(program, "correct", cells(),
           Correct<T, Dim>{fields.geometry, fields.predicted, fields.base, solver.pressure()});
  note_start(program, acceleration);
}

template <class T, int Dim>
void Flow<T, Dim>::resume(Program& program) const {
  boundaries.evaluate(program);
  boundaries.fill_velocity_ghosts(program);
  scalars.resume(program);
}

template <class T, int Dim>
void Flow<T, Dim>::find_pressure(Program& program) const {
  evaluate_tendency(program);
  solve_pressure(program);
}

template <class T, int Dim>
void Flow<T, Dim>::measure(Program& program, HistoryRow* rows, Clock* clock, const BodyMeasures& bodies) const {
  scalars.measure(program, clock);
  const auto record = [&](auto has_bodies) {
    reduce(program, "history row", cells(),
           MeasureHistory<T, Dim, decltype(has_bodies)::value>{fields.geometry, fields.velocity, problem.viscosity,
                                                               problem.grid.volume(), clock, rows, bodies});
  };
  bodies.width > 0 ? record(std::true_type{}) : record(std::false_type{});
}

template class Flow<float, 2>;
template class Flow<float, 3>;
template class Flow<double, 2>;
template class Flow<double, 3>;

}  // namespace millrace
