#include "solver/flow/scalars.hpp"

#include "solver/flow/tables.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {

template <class T, int Dim>
Scalars<T, Dim>::Scalars(Program& setup, const Scene& scene, const Problem& problem, const Fields<T>& fields,
                         const Boundaries<T, Dim>& boundaries, int rows)
    : problem_(problem), fields_(fields), boundaries_(boundaries) {
  Device& device = setup.device();
  const Layout& layout = fields.geometry.layout;
  const auto field = [&] { return device.allocate<T>(layout.size, layout.origin); };
  for (std::size_t i = 0; i < problem.scalars.size(); ++i) {
    const Scalar& scalar = problem.scalars[i];
    const bool has_source = !scalar.source.is_zero();
    scalars_.push_back({scalar,
                        ScalarTables(device, scene, scene.problem.scalars[i], layout),
                        {field(), field(), field()},
                        field(),
                        has_source ? field() : nullptr,
                        upload_code(device, scalar.source)});
    if (has_source) evaluate(setup, scalars_.back(), scalars_.back().source_code, scalars_.back().source, 0);
  }
  for (int boundary = 0; boundary < scene.problem.boundary_count(); ++boundary) {
    if (scene.problem.is_boundary(boundary)) flux_boundaries_.push_back(boundary);
  }
  flux_count_ = static_cast<int>(scalars_.size() * flux_boundaries_.size());
  flux_rows_ = device.allocate<double>(static_cast<std::size_t>(rows) * flux_count_);
}

template <class T, int Dim>
void Scalars<T, Dim>::evaluate(Program& program, const Carried& one, const Bytecode& code, T* result, int stage) const {
  for_each(program, one.scalar.name + " values", cells(),
           EvaluateScalar<T, Dim>{fields_.geometry, one.tables.openings, code, result, fields_.clock, stage});
}

/// Only the periodic ones count, and those are as the pressure's.
template <class T, int Dim>
void Scalars<T, Dim>::fill_ghosts(Program& program, T* values) const {
  if (problem_.has_face(FaceKind::periodic)) boundaries_.fill_pressure_ghosts(program, values);
}

template <class T, int Dim>
void Scalars<T, Dim>::initialise(Program& program) const {
  for (const Carried& one : scalars_) {
    evaluate(program, one, upload_code(program.device(), one.scalar.initial), one.inputs[0], 0);
    for_each(program, one.scalar.name + " is finite", cells(),
             ScalarChange<T>{fields_.geometry.layout, one.inputs[0], one.inputs[0]},
             member_of(fields_.clock, &Clock::change_peak));
  }
  resume(program);
}

template <class T, int Dim>
void Scalars<T, Dim>::resume(Program& program) const {
  for (const Carried& one : scalars_) fill_ghosts(program, one.inputs[0]);
}

template <class T, int Dim>
void Scalars<T, Dim>::advance(Program& program, int stage) const {
  const Fields<T>& f = fields_;
  for (const Carried& one : scalars_) {
    const std::string& name = one.scalar.name;
    const T* values = one.inputs[stage];
    T* result = one.inputs[(stage + 1) % wray::stages];
    if (one.scalar.source.depends_on_time()) evaluate(program, one, one.source_code, one.source, stage);
    const auto transport = [&](auto bounded) {
      for_each(program, name, cells(),
               AdvanceScalar<T, Dim, decltype(bounded)::value>{f.geometry, one.tables.openings, f.velocity, values,
                                                               result, one.carried, one.source,
                                                               T(one.scalar.diffusivity), f.clock, stage});
    };
    one.scalar.bounded ? transport(std::true_type{}) : transport(std::false_type{});
    for_each(program, name + " boundaries", list_of(one.tables.first_link.size - 1),
             ApplyScalarLinks<T>{one.tables.links.items, one.tables.first_link.items, f.velocity[0], values, result,
                                 one.carried, f.clock, stage});
    fill_ghosts(program, result);
    if (stage == 0)
      for_each(program, name + " change", cells(), ScalarChange<T>{f.geometry.layout, values, result},
               member_of(f.clock, &Clock::change_peak));
  }
}

template <class T, int Dim>
void Scalars<T, Dim>::add_buoyancy(Program& program, int stage) const {
  for (const Carried& one : scalars_) {
    const Point& buoyancy = one.scalar.buoyancy;
    if (buoyancy == Point{}) continue;
    for_each(program, one.scalar.name + " buoyancy", cells(),
             AddBuoyancy<T, Dim>{fields_.geometry.layout,
                                 one.tables.openings,
                                 one.inputs[stage],
                                 fields_.acceleration.field,
                                 {T(buoyancy[0]), T(buoyancy[1]), T(buoyancy[2])},
                                 T(one.scalar.reference)});
  }
}

template <class T, int Dim>
void Scalars<T, Dim>::measure(Program& program, const Clock* clock) const {
  int column = 0;
  for (const Carried& one : scalars_) {
    for (const int boundary : flux_boundaries_) {
      const DeviceList<int>& members = one.tables.members[boundary];
      reduce(program, one.scalar.name + " flux", list_of(members.size),
             MeasureScalarFlux<T>{one.tables.links.items, members.items, fields_.velocity[0], one.inputs[0], clock,
                                  element_of(flux_rows_, column++), flux_count_});
    }
  }
}

template <class T, int Dim>
std::vector<T*> Scalars<T, Dim>::values() const {
  std::vector<T*> result;
  result.reserve(scalars_.size());
  for (const Carried& one : scalars_) result.push_back(one.inputs[0]);
  return result;
}

template class Scalars<float, 2>;
template class Scalars<float, 3>;
template class Scalars<double, 2>;
template class Scalars<double, 3>;

}  // namespace millrace
