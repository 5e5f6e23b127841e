#include "solver/diagnostics/energy.hpp"

#include "solver/runtime/record.hpp"

namespace millrace {

template <class T, int Dim>
Energy<T, Dim>::Energy(const Context<T, Dim>& context)
    : context_(context), weighted_columns_(context.device.upload(context.history.weighted_columns())) {
  const auto bind = [&](const char* name) { return context.history.bind(name); };
  columns_ = {bind("step"),           bind("time"),          bind("dt"),
              bind("kinetic_energy"), bind("dissipation"),   bind("max_velocity"),
              bind("max_divergence"), bind("rate_of_change")};
}

template <class T, int Dim>
void Energy<T, Dim>::measure(Program& program, Clock* clock) const {
  const Context<T, Dim>& c = context_;
  const Fields<T>& f = c.fields;
  const auto record = [&](auto has_bodies) {
    reduce(program, "history row", f.cells(),
           MeasureHistory<T, Dim, decltype(has_bodies)::value>{
               f.geometry, f.velocity, c.problem.viscosity, c.problem.grid.volume(), clock, c.history.next_row(clock),
               columns_, weighted_columns_, static_cast<int>(c.history.weighted_columns().size()), f.flags,
               f.wall_gradient_squares, f.eddy_dissipation});
  };
  c.plan.solid != nullptr ? record(std::true_type{}) : record(std::false_type{});
}

template class Energy<float, 2>;
template class Energy<float, 3>;
template class Energy<double, 2>;
template class Energy<double, 3>;

}  // namespace millrace
