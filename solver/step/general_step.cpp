#include "solver/step/general_step.hpp"

namespace millrace {

template <class T, int Dim>
void GeneralStep<T, Dim>::record(Program& p, const EndOfStep& end) const {
  for (const Moment s : rk3_stages) {
    p.set_stage(stage_name(s));
    if (s.is_first_stage()) terms.begin_step(p);  // upwinding; the stress on modelled walls
    terms.before_prediction(p, s);                // the motion of bodies
    momentum.predict(p, s);                       // u* = u + dt (gamma R + zeta R_before) [- a grad p]
    terms.add_forces(p, s);                       // subgrid stress; forcing, Coriolis, drag, buoyancy; zones
    terms.advance(p, s);                          // scalars, and conduction in solids
    boundaries.set_open_faces(p, s);
    if (momentum.implicit() != nullptr) {
      terms.before_diffusion(p, s);
      momentum.implicit()->solve(p, s);
    }
    project(p, s);
    complete_state(p, s);
  }
  advance_clock(p, end);
}

template <class T, int Dim>
void GeneralStep<T, Dim>::project(Program& p, Moment s) const {
  terms.before_projection(p, s);  // the flow rate; immersed walls
  projection.solve(p, s);         // div grad phi = div u*
  terms.after_solve(p, s);        // the split between outlets
  terms.before_correction(p, s);  // forces on bodies
  momentum.correct(p, s);         // u = u* - grad phi
}

template <class T, int Dim>
void GeneralStep<T, Dim>::complete_state(Program& p, Moment s) const {
  p.merge_halos([&] {
    boundaries.fill_velocity_ghosts(p);
    if (context_.plan.holds_pressure()) boundaries.fill_pressure_ghosts(p, context_.fields.held_pressure);
  });
  terms.update(p, s);  // eddy viscosity
}

template <class T, int Dim>
void GeneralStep<T, Dim>::predict_tendency(Program& p) const {
  terms.begin_step(p);
  terms.before_prediction(p, Moment::tendency());
  momentum.predict(p, Moment::tendency());
  terms.add_forces(p, Moment::tendency());
  boundaries.set_open_faces(p, Moment::tendency());
}

template <class T, int Dim>
void GeneralStep<T, Dim>::calibrate(Program& p) const {
  for (const auto& term : terms) term->calibrate(p, [&] { project(p, Moment::present()); });
}

template <class T, int Dim>
void GeneralStep<T, Dim>::start(Program& p, MaxNorm* cfl_rate_growth) const {
  terms.prescribe(p);
  boundaries.evaluate(p);
  momentum.set_initial(p);
  boundaries.set_open_faces(p, Moment::present());
  terms.initialise(p);
  project(p, Moment::present());
  for (int round = 0; round < context_.plan.start_refinements(); ++round) {
    terms.refine_start(p);
    momentum.take_velocity(p);
    project(p, Moment::present());
  }
  complete_start(p, cfl_rate_growth);
}

template <class T, int Dim>
void GeneralStep<T, Dim>::restart(Program& p, MaxNorm* cfl_rate_growth) const {
  const bool has_motion = context_.problem.has_motion();
  if (has_motion) predict_tendency(p);  // which finds the bodies' windows
  for (int round = 0; round <= (has_motion ? context_.plan.start_refinements() : 0); ++round) {
    momentum.take_velocity(p);
    if (round == 0) boundaries.set_open_faces(p, Moment::present());
    project(p, Moment::present());
  }
  complete_start(p, cfl_rate_growth);
}

/// Projects the tendency, which gives a held pressure its first values.
template <class T, int Dim>
void GeneralStep<T, Dim>::complete_start(Program& p, MaxNorm* cfl_rate_growth) const {
  complete_state(p, Moment::present());
  for (int round = 0; round <= context_.plan.pressure_refinements(); ++round) {
    predict_tendency(p);
    project(p, Moment::tendency());
    if (context_.plan.holds_pressure()) complete_state(p, Moment::present());
  }
  for (const auto& term : terms) term->complete_start(p);
  terms.settle(p);
  momentum.note_start(p, cfl_rate_growth);
}

template <class T, int Dim>
void GeneralStep<T, Dim>::resume(Program& p) const {
  terms.prescribe(p);
  boundaries.evaluate(p);
  terms.resume(p);
  complete_state(p, Moment::present());
}

template <class T, int Dim>
void GeneralStep<T, Dim>::find_pressure(Program& p) const {
  if (projection.is_masked()) return;
  predict_tendency(p);
  terms.before_projection(p, Moment::tendency());
  projection.solve(p, Moment::tendency());
  terms.after_solve(p, Moment::tendency());
}

template <class T, int Dim>
std::string GeneralStep<T, Dim>::name() const {
  if (projection.is_masked()) return projection.name();
  return context_.plan.is_tuned() ? "unfused" : "general";
}

/// An iteration counts once, with the direct preconditioner.
template <class T, int Dim>
int GeneralStep<T, Dim>::words_moved() const {
  constexpr int prediction = 3 * Dim;
  constexpr int divergence = Dim + 1;
  constexpr int correction = 2 * Dim + 1;
  constexpr int held_pressure = 4;
  constexpr int masked_iteration = 18;
  int words = prediction + divergence + projection.direct().words_moved() + correction;
  if (projection.is_iterated()) words += masked_iteration;
  if (const auto* surface = projection.surface())
    words += held_pressure + (surface->solves() - 1) * (divergence + projection.direct().words_moved());
  if (momentum.implicit() != nullptr) words += momentum.implicit()->words_moved() + 3;
  for (const auto& term : terms) words += term->words_moved();
  return words;
}

template class GeneralStep<float, 2>;
template class GeneralStep<float, 3>;
template class GeneralStep<double, 2>;
template class GeneralStep<double, 3>;

}  // namespace millrace
