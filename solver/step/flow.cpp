#include "solver/step/flow.hpp"

#include "kernels/step/momentum.hpp"
#include "solver/runtime/record.hpp"
#include "solver/step/axis_order.hpp"
#include "solver/step/noise.hpp"
#include "solver/step/tables.hpp"

namespace millrace {
namespace {

template <class T>
Acceleration<T> allocate_acceleration(Device& device, const Problem& problem, const Layout& layout, bool is_field) {
  if (is_field) return {{}, allocate_vector<T>(device, layout, problem.grid.dimensions())};
  return {{T(problem.acceleration[0]()), T(problem.acceleration[1]()), T(problem.acceleration[2]())}, {}};
}

template <class T>
Fields<T> allocate_fields(Device& device, const Problem& problem, bool implicit) {
  const Geometry<T> geometry = upload_geometry<T>(device, problem);
  const auto vector = [&] { return allocate_vector<T>(device, geometry.layout, problem.grid.dimensions()); };
  Fields<T> fields{
      geometry,
      vector(),
      vector(),
      vector(),
      device.allocate<Clock>(1),
      T(problem.viscosity),
      {},
      nullptr,
      nullptr,
      nullptr,
      device.upload(std::vector<MeanPressureGradient>{{{}, {}, {}, {unit_vector(0), unit_vector(1), unit_vector(2)}}})};
  fields.acceleration = allocate_acceleration<T>(device, problem, geometry.layout,
                                                 problem.has_feedback() || !is_constant(problem.acceleration));
  const Layout& layout = geometry.layout;
  const bool holds_pressure = implicit || !problem.bodies.empty();
  const bool has_eddies = problem.turbulence.is_modelled();
  if (holds_pressure || has_eddies)
    fields.flags = device.upload_made<CellFlags>(layout.size, layout.origin,
                                                 [&] { return std::vector(layout.size, CellFlags{0xff}); });
  if (holds_pressure) fields.held_pressure = device.allocate<T>(layout.size, layout.origin);
  if (has_eddies) fields.eddy_viscosity = device.allocate<T>(layout.size, layout.origin);
  return fields;
}

template <int Dim, int Stage, class T>
Predict<T, Dim, Stage> predictor(const Fields<T>& f) {
  return {f.geometry, f.velocity, f.predicted, f.base, f.clock, f.viscosity};
}

}  // namespace

template <class T, int Dim>
Flow<T, Dim>::Flow(Program& prepare, const Plan& plan, int rows)
    : problem(reorder_axes(plan.problem, plan.order)),
      fields(allocate_fields<T>(prepare.device(), problem, plan.has_implicit_viscosity())),
      boundaries(prepare.device(), problem, fields),
      solver(prepare, fields.geometry, pressure_operators(problem), plan.tuned),
      scalars(prepare, plan, problem, fields, boundaries, solver.pressure(), rows),
      subgrid(prepare.device(), problem, fields, boundaries.shell()),
      bulk(prepare.device(), problem, fields),
      viscosity(plan.has_implicit_viscosity()
                    ? std::make_unique<ImplicitViscosity<T, Dim>>(prepare.device(), plan, problem, fields, boundaries,
                                                                  solver.pressure())
                    : nullptr),
      order_(plan.order),
      no_iteration_(prepare.device().allocate<Iteration>(1)),
      acceleration_code_(upload_code(prepare.device(), problem.acceleration)),
      prescribed_(problem.has_feedback() ? allocate_acceleration<T>(prepare.device(), problem, fields.geometry.layout,
                                                                    !is_constant(problem.acceleration))
                                         : fields.acceleration) {
  if (!is_constant(problem.acceleration)) evaluate_acceleration(prepare, 0);
}

template <class T, int Dim>
void Flow<T, Dim>::evaluate_acceleration(Program& program, int stage) const {
  for_each(program, "acceleration values", cells(),
           EvaluateAcceleration<T, Dim>{fields.geometry, acceleration_code_, prescribed_.field, fields.clock, stage});
}

/// A stage of -1 stands for the tendency at the clock's time.
template <class T, int Dim>
void Flow<T, Dim>::accelerate(Program& program, int stage, double weight, double base_weight, MaxNorm* change) const {
  const Clock* clock = stage < 0 ? nullptr : fields.clock;
  subgrid.accelerate(program, weight, base_weight, clock);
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
  const Accelerate<T, Dim, Acceleration<T>> add{fields.geometry, fields.acceleration, fields.flags,   fields.predicted,
                                                fields.base,     T(weight),           T(base_weight), clock};
  if (change != nullptr) {
    for_each(program, "accelerate", cells(), add, change);
  } else {
    for_each(program, "accelerate", cells(), add);
  }
}

template <class T, int Dim>
void Flow<T, Dim>::predict(Program& program, int stage) const {
  if (viscosity) {
    viscosity->predict(program, stage);
    accelerate(program, stage, wray::weight(stage), wray::carried_weight(stage));
    return;
  }
  if (stage == 0) {
    for_each(program, "momentum", cells(), predictor<Dim, 0>(fields));
  } else if (stage == 1) {
    for_each(program, "momentum", cells(), predictor<Dim, 1>(fields));
  } else {
    for_each(program, "momentum", cells(), predictor<Dim, 2>(fields), member_of(fields.clock, &Clock::max_cfl_rate));
  }
  accelerate(program, stage, wray::weight(stage), stage == 0 ? wray::base_weight : 0);
}

template <class T, int Dim>
void Flow<T, Dim>::solve_pressure(Program& program) const {
  solver.record(program, fields.predicted);
  boundaries.fill_pressure_ghosts(program, solver.pressure());
}

template <class T, int Dim>
void Flow<T, Dim>::correct(Program& program, int stage, const Components<T>& result, double weight) const {
  if (viscosity) {
    viscosity->correct(program, stage, result,
                       {solver.pressure(), no_iteration_, stage < 0 ? nullptr : fields.clock, T(weight)});
  } else if (stage == 0) {
    for_each(program, "correct", cells(),
             Correct<T, Dim, true>{fields.geometry, fields.predicted, result, solver.pressure(), fields.base},
             member_of(fields.clock, &Clock::max_change));
  } else {
    for_each(program, "correct", cells(),
             Correct<T, Dim>{fields.geometry, fields.predicted, result, solver.pressure()});
  }
}

template <class T, int Dim>
void Flow<T, Dim>::project(Program& program, int stage) const {
  bulk.hold(program, stage);
  solve_pressure(program);
  correct(program, stage, fields.velocity, stage < 0 ? 0 : 1 / wray::span(stage));
  boundaries.correct_low_faces(program, solver.pressure());
  complete_state(program, stage);
}

template <class T, int Dim>
void Flow<T, Dim>::complete_state(Program& program, int stage) const {
  boundaries.fill_velocity_ghosts(program);
  if (viscosity || !problem.bodies.empty()) boundaries.fill_pressure_ghosts(program, fields.held_pressure);
  subgrid.update(program, stage < 0 || stage == wray::stages - 1);
}

template <class T, int Dim>
void Flow<T, Dim>::evaluate_initial(Program& program) const {
  boundaries.evaluate(program);
  for_each(program, "initial velocity", with_low_faces<Dim>(cells()),
           EvaluateInitial<T, Dim>{fields.geometry, boundaries.shell(),
                                   upload_code(program.device(), problem.initial_velocity),
                                   problem.initial_file.empty() ? Components<T>{} : fields.velocity, fields.predicted});
  add_noise<T, Dim>(program, problem, order_, fields);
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
void Flow<T, Dim>::note_start(Program& program, MaxNorm* acceleration) const {
  const Geometry<T>& geometry = fields.geometry;
  for_each(program, "speed", cells(), CflRate<T, Dim>{geometry, fields.velocity},
           member_of(fields.clock, &Clock::max_cfl_rate));
  for_each(program, "rate of change", cells(), LargestInside<T, Dim>{geometry, fields.base},
           member_of(fields.clock, &Clock::max_change));
  for_each(program, "speed", cells(), CflRate<T, Dim>{geometry, fields.base}, acceleration);
}

template <class T, int Dim>
void Flow<T, Dim>::initialise(Program& program, MaxNorm* acceleration) const {
  evaluate_initial(program);
  project(program, -1);
  find_pressure(program);
  bulk.hold(program, bulk.tendency);
  correct(program, -1, fields.base, 1);
  if (viscosity) complete_state(program, -1);
  note_start(program, acceleration);
}

template <class T, int Dim>
void Flow<T, Dim>::resume(Program& program) const {
  boundaries.evaluate(program);
  complete_state(program, -1);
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
  const double* eddy_dissipation = subgrid.measure(program);
  const auto record = [&](auto has_bodies) {
    reduce(program, "history row", cells(),
           MeasureHistory<T, Dim, decltype(has_bodies)::value>{fields.geometry, fields.velocity, problem.viscosity,
                                                               problem.grid.volume(), clock, rows, bodies,
                                                               eddy_dissipation});
  };
  bodies.width > 0 ? record(std::true_type{}) : record(std::false_type{});
}

template class Flow<float, 2>;
template class Flow<float, 3>;
template class Flow<double, 2>;
template class Flow<double, 3>;

}  // namespace millrace
