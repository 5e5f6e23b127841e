#include "solver/terms/les.hpp"

#include "kernels/terms/les.hpp"
#include "solver/runtime/halos.hpp"
#include "solver/runtime/record.hpp"
#include "solver/step/step_limits.hpp"

namespace millrace {

template <class T, int Dim>
SubgridModel<T, Dim>::SubgridModel(Device& device, const Problem& problem, const Fields<T>& fields,
                                   const Shell<Dim>& shell)
    : problem_(problem), fields_(fields), shell_(shell) {
  if (!problem.turbulence.is_modelled()) return;
  for (int d = 0; d < Dim; ++d) {
    const Axis& axis = problem.grid.axes[d];
    std::vector<T> factors(axis.cells());
    for (int i = 0; i < axis.cells(); ++i) factors[i] = T(std::pow(axis.width(i), 2.0 / Dim));
    filter_factors_[d] = device.upload(factors);
  }
  dissipation_ = device.allocate<double>(1);
}

template <class T, int Dim>
void SubgridModel<T, Dim>::update(Program& program, bool ends_step) const {
  const Turbulence& turbulence = problem_.turbulence;
  if (!turbulence.is_modelled()) return;
  const Fields<T>& f = fields_;
  double stiffness = 2;  // since the viscosity grows with the strain
  for (const Scalar& scalar : problem_.scalars)
    stiffness = larger(stiffness, 1 / (turbulence.prandtl * (scalar.bounded ? bounded_share : 1)));
  const auto record = [&](auto model) {
    for_each(program, "eddy viscosity", f.geometry.layout,
             FindEddyViscosity<T, Dim, decltype(model)>{
                 f.geometry, f.flags, f.velocity, filter_factors_, T(turbulence.constant),
                 T(ends_step ? 4 * stiffness / stable_decay : 0), f.eddy_viscosity},
             member_of(f.clock, &Clock::eddy_rate));
  };
  if (ends_step) once(program, "forget the eddies' limit", ForgetEddyRate{f.clock});
  if (turbulence.model == Turbulence::Model::smagorinsky) record(Smagorinsky{});
  if (turbulence.model == Turbulence::Model::wale) record(Wale{});
  if (turbulence.model == Turbulence::Model::vreman) record(Vreman{});
  for_each(program, "eddy ghosts", list_of(shell_.size()),
           FillEddyGhosts<T, Dim>{shell_, f.geometry.layout, f.eddy_viscosity});
  exchange_halos(program, f.geometry, f.eddy_viscosity);
}

template <class T, int Dim>
void SubgridModel<T, Dim>::accelerate(Program& program, double weight, double base_weight, const Clock* clock) const {
  if (!problem_.turbulence.is_modelled()) return;
  const Fields<T>& f = fields_;
  for_each(program, "eddy stress", f.geometry.layout,
           Accelerate<T, Dim, EddyForce<T, Dim>>{f.geometry,
                                                 {f.geometry, f.velocity, f.eddy_viscosity},
                                                 f.flags,
                                                 f.predicted,
                                                 f.base,
                                                 T(weight),
                                                 T(base_weight),
                                                 clock});
}

template <class T, int Dim>
const double* SubgridModel<T, Dim>::measure(Program& program) const {
  if (!problem_.turbulence.is_modelled()) return nullptr;
  const Fields<T>& f = fields_;
  reduce(program, "eddy dissipation", f.geometry.layout,
         MeasureEddyDissipation<T, Dim>{{f.geometry, f.velocity, f.eddy_viscosity}, dissipation_});
  return dissipation_;
}

template class SubgridModel<float, 2>;
template class SubgridModel<float, 3>;
template class SubgridModel<double, 2>;
template class SubgridModel<double, 3>;

}  // namespace millrace
