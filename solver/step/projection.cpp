#include "solver/step/projection.hpp"

#include "solver/step/tables.hpp"

namespace millrace {

template <class T, int Dim>
Projection<T, Dim>::Projection(Program& prepare, const Plan& plan, const Fields<T>& fields,
                               const Boundaries<T, Dim>& boundaries)
    : plan_(plan),
      fields_(fields),
      boundaries_(boundaries),
      direct_(prepare, fields.geometry, pressure_operators(plan.oriented), plan.is_tuned()) {
  Device& device = prepare.device();
  if (plan.solid == nullptr) {
    iteration_ = device.allocate<Iteration>(1);
    return;
  }
  const Obstacles obstacles{pressure_operators(plan.oriented), fields.cells(),
                            find_cell_flags(plan.solid->mask, plan.order, fields.cells()),
                            !plan.problem().has_face(FaceKind::pressure) && plan.problem().fixes_pressure()};
  if (device.traits().real)
    device.copy(fields.flags - obstacles.layout.origin, obstacles.flags.data(), obstacles.flags.size());
  if (device.rank_count() == 1) preconditioner_ = plan.pressure.preconditioner;
  iterative_ = std::make_unique<IterativeSolver<T, Dim>>(
      device, MaskedLaplacian<T, Dim>{fields.geometry, fields.flags}, obstacles, direct_,
      preconditioner_ == Preconditioner::multigrid,
      [&boundaries](Program& program, T* field) { boundaries.fill_pressure_ghosts(program, field); });
  iteration_ = iterative_->state();
  record_ = device.allocate<double>(record_size());
  if (plan.pressure.method != PressureMethod::iteration)
    surface_ = std::make_unique<SurfaceSolver<T, Dim>>(prepare, plan, fields, direct_);
}

template <class T, int Dim>
void Projection<T, Dim>::solve(Program& program, Moment moment) const {
  if (is_iterated()) return iterate(program, moment);
  if (!is_masked()) {
    direct_.record(program, fields_.predicted);
  } else if (moment.is_stage()) {
    surface_->record(program, moment);
    surface_->find_mean(program, iterative_->mean_weight(), member_of(iteration_, &Iteration::mean));
  } else {
    iterate(program, moment);
    surface_->take(program, iterative_->phi());
  }
  boundaries_.fill_pressure_ghosts(program, phi());
}

template <class T, int Dim>
void Projection<T, Dim>::iterate(Program& program, Moment moment) const {
  // The start has no guess to go on, so it meets the tolerance whatever count the case sets.
  constexpr int most_at_start = 2000;
  const IterationSettings& settings = plan_.setup.iteration;
  double thinnest = never;
  for (const Axis& axis : plan_.problem().grid.axes) thinnest = smaller(thinnest, axis.smallest_width());
  const bool is_counted = moment.is_stage() && settings.fixed_count > 0;
  iterative_->record(
      program, fields_.predicted,
      {is_counted ? 0 : settings.tolerance / thinnest, least_tolerance<T> / thinnest,
       moment.is_stage() ? settings.most : larger(settings.most, most_at_start), moment, record_, nullptr});
}

template <class T, int Dim>
PressureIncrement<T> Projection<T, Dim>::increment(Moment moment) const {
  const double outside_step = moment.is_tendency() && !plan_.starts_with_pressure ? 1 : 0;
  return {phi(), iteration_, fields_.clock, moment,
          T(moment.is_stage() ? 1 / wray::span(moment.stage()) : outside_step)};
}

template <class T, int Dim>
MaxNorm* Projection<T, Dim>::largest_change(Moment moment) const {
  return is_iterated() && moment.is_first_stage() ? member_of(iteration_, &Iteration::change) : nullptr;
}

template <class T, int Dim>
std::string Projection<T, Dim>::name() const {
  if (surface_) return plan_.pressure.name();
  return preconditioner_names.at(static_cast<std::size_t>(preconditioner_)) + std::string("-CG");
}

template class Projection<float, 2>;
template class Projection<float, 3>;
template class Projection<double, 2>;
template class Projection<double, 3>;

}  // namespace millrace
