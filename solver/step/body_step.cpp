#include "solver/step/body_step.hpp"

#include "solver/runtime/record.hpp"
#include "solver/step/tables.hpp"

namespace millrace {
namespace {

template <int Dim, int Stage, class T>
PredictAmongBodies<T, Dim, Stage> momentum_among_bodies(const Fields<T>& f) {
  return {f.geometry, f.flags, f.velocity, f.predicted, f.base, f.held_pressure, f.gradient, f.clock, f.viscosity};
}

}  // namespace

template <class T, int Dim>
void BodyStep<T, Dim>::record(Program& program, const EndOfStep& end_of_step) const {
  for (int stage = 0; stage < wray::stages; ++stage) {
    const PressureIncrement<T> increment{solver_.phi(), solver_.state(), fields_.clock, T(1 / wray::span(stage))};
    program.set_stage(stage_name(stage));
    predict(program, stage);
    flow_.scalars.advance(program, stage);
    flow_.boundaries.complete_stage(program, stage);
    solve(program, stage);
    walls_.note_forces(program, stage, increment);
    correct(program, fields_.velocity, increment, stage);
    flow_.complete_state(program, stage);
  }
  once(program, "advance clock", end_of_step);
}

template <class T, int Dim>
BodyStep<T, Dim>::BodyStep(Program& prepare, const Flow<T, Dim>& flow, const BodyGeometry& solid, Int3 order,
                           const IterationSettings& settings, int rows)
    : BodyStep(prepare, flow, solid, order, settings, rows,
               {pressure_operators(flow.problem), flow.fields.geometry.layout,
                find_cell_flags(solid.mask, order, flow.fields.geometry.layout)}) {}

template <class T, int Dim>
BodyStep<T, Dim>::BodyStep(Program& prepare, const Flow<T, Dim>& flow, const BodyGeometry& solid, Int3 order,
                           const IterationSettings& settings, int rows, const Obstacles& obstacles)
    : flow_(flow),
      fields_(flow.fields),
      settings_(settings),
      walls_(prepare.device(), solid, order, fields_),
      solver_(prepare.device(), {fields_.geometry, fields_.flags}, obstacles, flow.solver,
              settings.preconditioner == Preconditioner::multigrid,
              [&flow](Program& program, T* field) { flow.boundaries.fill_pressure_ghosts(program, field); }) {
  Device& device = prepare.device();
  const int width = body_record::loads + load_count * static_cast<int>(solid.bodies.size());
  record_ = device.allocate<double>(width);
  wall_gradient_squares_ = device.allocate<double>(1);
  measures_ = {fields_.flags, wall_gradient_squares_, record_, device.allocate<double>(rows * width), width};
  if (device.traits().real)
    device.copy(fields_.flags - obstacles.layout.origin, obstacles.flags.data(),
                obstacles.flags.size() * sizeof(CellFlags));
  flow.bulk.find_responses(
      prepare, [&] { iterate(prepare, -1); }, solver_.phi(), member_of(solver_.state(), &Iteration::mean));
}

/// With one iteration, and the direct solver.
template <class T, int Dim>
int BodyStep<T, Dim>::words_moved() const {
  constexpr int momentum = 3 * Dim + 2;
  constexpr int divergence = Dim + 3;
  constexpr int iteration = 12;
  constexpr int correction = 2 * Dim + 3;
  return momentum + divergence + iteration + flow_.solver.words_moved() + correction + flow_.added_words();
}

template <class T, int Dim>
void BodyStep<T, Dim>::predict(Program& program, int stage) const {
  MaxNorm* change = stage == 0 ? member_of(solver_.state(), &Iteration::change) : nullptr;
  if (flow_.viscosity) {
    flow_.viscosity->predict(program, stage);
  } else if (stage == 0) {
    for_each(program, "momentum", cells(), momentum_among_bodies<Dim, 0>(fields_), change);
  } else if (stage == 1) {
    for_each(program, "momentum", cells(), momentum_among_bodies<Dim, 1>(fields_));
  } else {
    for_each(program, "momentum", cells(), momentum_among_bodies<Dim, 2>(fields_),
             member_of(fields_.clock, &Clock::max_cfl_rate));
  }
  flow_.accelerate(program, stage, wray::weight(stage), wray::carried_weight(stage), change);
}

template <class T, int Dim>
void BodyStep<T, Dim>::solve(Program& program, int stage) const {
  const bool is_implicit = flow_.viscosity && stage >= 0;
  if (is_implicit) {
    walls_.pull(program, stage);
    flow_.viscosity->solve(program, stage);
  }
  walls_.complete(program, stage, is_implicit);
  iterate(program, stage);
  flow_.bulk.hold(program, stage, solver_.phi());
  if (flow_.problem.holds_bulk_velocity()) flow_.boundaries.fill_pressure_ghosts(program, solver_.phi());
}

/// The start has no guess to go on, so it meets the tolerance whatever count the case sets.
template <class T, int Dim>
void BodyStep<T, Dim>::iterate(Program& program, int stage) const {
  constexpr int most_at_start = 2000;
  double thinnest = never;
  for (const Axis& axis : flow_.problem.grid.axes) thinnest = smaller(thinnest, axis.smallest_width());
  const bool is_counted = stage >= 0 && settings_.fixed_count > 0;

  solver_.record(program, fields_.predicted,
                 {is_counted ? 0 : settings_.tolerance / thinnest,
                  stage >= 0 ? settings_.most : larger(settings_.most, most_at_start), stage, record_, nullptr});
}

template <class T, int Dim>
void BodyStep<T, Dim>::correct(Program& program, const Components<T>& result, const PressureIncrement<T>& increment,
                               int stage) const {
  const Fields<T>& f = fields_;
  if (flow_.viscosity) {
    flow_.viscosity->correct(program, stage, result, increment);
  } else if (stage == 0) {
    for_each(program, "correct", cells(),
             CorrectAmongBodies<T, Dim, true>{f.geometry, f.flags, f.predicted, result, increment, f.held_pressure},
             member_of(f.clock, &Clock::max_change));
  } else {
    for_each(program, "correct", cells(),
             CorrectAmongBodies<T, Dim, false>{f.geometry, f.flags, f.predicted, result, increment, f.held_pressure});
  }
  if (result == f.velocity) flow_.boundaries.correct_low_faces(program, increment.phi);
}

template <class T, int Dim>
void BodyStep<T, Dim>::settle(Program& program) const {
  walls_.sum_loads(program, element_of(record_, body_record::loads));
}

/// Projects the velocity, and starts the pressure from D m G p = D m R.
template <class T, int Dim>
void BodyStep<T, Dim>::initialise(Program& program, MaxNorm* acceleration) const {
  const ZeroSolid<T, Dim> zero_solid{fields_.geometry.layout, fields_.flags, fields_.predicted};
  walls_.evaluate(program);
  flow_.evaluate_initial(program);
  for_each(program, "zero solid", cells(), zero_solid);
  solve(program, walls_.initial);
  correct(program, fields_.velocity, {solver_.phi(), solver_.state(), nullptr, 0}, -1);
  flow_.complete_state(program, -1);

  const PressureIncrement<T> pressure{solver_.phi(), solver_.state(), nullptr, 1};
  flow_.evaluate_tendency(program);
  for_each(program, "zero solid", cells(), zero_solid);
  solve(program, walls_.tendency);
  walls_.note_forces(program, walls_.initial, pressure);
  correct(program, fields_.base, pressure, -1);
  flow_.complete_state(program, -1);
  settle(program);
  flow_.note_start(program, acceleration);
}

template <class T, int Dim>
void BodyStep<T, Dim>::resume(Program& program) const {
  walls_.evaluate(program);
  flow_.resume(program);
}

template <class T, int Dim>
void BodyStep<T, Dim>::measure(Program& program, HistoryRow* rows, Clock* clock) const {
  walls_.measure(program, wall_gradient_squares_);
  flow_.measure(program, rows, clock, measures_);
}

template class BodyStep<float, 2>;
template class BodyStep<float, 3>;
template class BodyStep<double, 2>;
template class BodyStep<double, 3>;

}  // namespace millrace
