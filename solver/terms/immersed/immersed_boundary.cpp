#include "solver/terms/immersed/immersed_boundary.hpp"

#include "solver/runtime/record.hpp"

namespace millrace {

template <class T, int Dim>
ImmersedBoundary<T, Dim>::ImmersedBoundary(Device& device, const BodyGeometry& solid, Int3 order,
                                           const Fields<T>& fields)
    : fields_(fields),
      tables_(device, solid, order, fields.geometry.layout),
      changes_(std::any_of(solid.problem.bodies.begin(), solid.problem.bodies.end(),
                           [](const Body& body) { return depends_on_time(body.surface_velocity); })),
      values_(device.allocate<T>(tables_.links.size + tables_.held.size)),
      forces_(device.allocate<double>(tables_.contacts.size + tables_.links.size)),
      net_outflow_(device.allocate<double>(1)) {}

template <class T, int Dim>
void ImmersedBoundary<T, Dim>::evaluate(Program& program) const {
  evaluate(program, EvaluateSurfaces<T>::now);
}

template <class T, int Dim>
void ImmersedBoundary<T, Dim>::evaluate(Program& program, int stage) const {
  for_each(program, "surface values", list_of(tables_.surface_points.size),
           EvaluateSurfaces<T>{tables_.surface_points.items, values_, fields_.clock, stage});
}

template <class T, int Dim>
void ImmersedBoundary<T, Dim>::pull(Program& program, int stage) const {
  if (changes_) evaluate(program, stage);
  for_each(program, "pull to walls", list_of(tables_.first_link.size - 1),
           PullToWalls<T>{tables_.links.items, tables_.first_link.items, values_, fields_.velocity[0],
                          fields_.predicted[0], fields_.clock, T(wray::span(stage)) * fields_.viscosity});
}

template <class T, int Dim>
void ImmersedBoundary<T, Dim>::complete(Program& program, int stage, bool was_pulled) const {
  if (changes_ && stage >= 0 && !was_pulled) evaluate(program, stage);
  const int fluid_points = tables_.first_link.size - 1;
  T* predicted = fields_.predicted[0];
  for_each(program, "walls", list_of(fluid_points + tables_.held.size),
           ImposeWalls<T>{tables_.links.items, tables_.first_link.items, fluid_points, tables_.held.items,
                          stage == tendency ? nullptr : values_, fields_.velocity[0], predicted, fields_.clock,
                          stage >= 0 ? T(wray::span(stage)) * fields_.viscosity : 0, was_pulled});
  for (const DeviceList<PortFace>& ports : tables_.regions) {
    reduce(program, "net flux", list_of(ports.size), SumPorts<T>{ports.items, predicted, net_outflow_});
    for_each(program, "balance flux", list_of(ports.size), BalancePorts<T>{ports.items, predicted, net_outflow_});
  }
}

template <class T, int Dim>
void ImmersedBoundary<T, Dim>::note_forces(Program& program, int stage, const PressureIncrement<T>& increment) const {
  const Fields<T>& f = fields_;
  const bool instant = stage == initial;
  for_each(program, "forces", list_of(tables_.contacts.size + tables_.links.size),
           NoteForces<T, Dim>{f.geometry, tables_.contacts.items, tables_.contacts.size, tables_.links.items, values_,
                              f.velocity, instant ? f.velocity[0] : f.predicted[0], f.held_pressure, increment,
                              f.viscosity, T(instant ? 1 : wray::final_weight(stage)),
                              T(instant ? 1 : wray::span(stage)), stage <= 0, forces_});
}

template <class T, int Dim>
void ImmersedBoundary<T, Dim>::sum_loads(Program& program, double* loads) const {
  for (const DeviceList<Lever>& levers : tables_.levers) {
    reduce(program, "loads", list_of(levers.size), SumLoads{levers.items, forces_, loads});
    loads = element_of(loads, load_count);
  }
}

template <class T, int Dim>
void ImmersedBoundary<T, Dim>::measure(Program& program, double* gradient_squares) const {
  reduce(program, "wall dissipation", list_of(tables_.links.size),
         MeasureWalls<T>{tables_.links.items, values_, fields_.velocity[0], gradient_squares});
}

template class ImmersedBoundary<float, 2>;
template class ImmersedBoundary<float, 3>;
template class ImmersedBoundary<double, 2>;
template class ImmersedBoundary<double, 3>;

}  // namespace millrace
