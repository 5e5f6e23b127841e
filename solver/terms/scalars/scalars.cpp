#include "solver/terms/scalars/scalars.hpp"

#include "solver/runtime/record.hpp"
#include "solver/step/tables.hpp"

namespace millrace {

namespace {

std::vector<AxisOperator> scalar_operators(const Problem& problem, const Scalar& scalar, Int3 order) {
  std::vector<AxisOperator> operators = pressure_operators(problem);
  for (int d = 0; d < problem.grid.dimensions(); ++d) {
    operators[d].fixed_low = scalar.conditions[face_of(order[d], false)].is_value;
    operators[d].fixed_high = scalar.conditions[face_of(order[d], true)].is_value;
  }
  return operators;
}

}  // namespace

template <class T, int Dim>
Scalars<T, Dim>::Scalars(Program& prepare, const Plan& plan, const Problem& problem, const Fields<T>& fields,
                         const Boundaries<T, Dim>& boundaries, T* spare, int rows)
    : plan_(plan), problem_(problem), fields_(fields), boundaries_(boundaries) {
  Device& device = prepare.device();
  const Layout& layout = fields.geometry.layout;
  const auto field = [&] { return device.allocate<T>(layout.size, layout.origin); };
  for (std::size_t i = 0; i < problem.scalars.size(); ++i) {
    const Scalar& scalar = problem.scalars[i];
    const bool has_source = !scalar.source.is_zero();
    const bool is_implicit = plan.diffusion.implicit && scalar.diffusivity > 0;
    const bool is_iterated = is_implicit && plan.is_irregular();
    DiffusionMatrix matrix;
    scalars_.push_back({scalar,
                        ScalarTables(device, plan, plan.problem.scalars[i], layout, is_iterated ? &matrix : nullptr),
                        {field(), field(), field()},
                        field(),
                        has_source ? field() : nullptr,
                        upload_code(device, scalar.source),
                        nullptr});

    if (is_iterated) {
      constexpr double bounded_tolerance = 1e-11;
      scalars_.back().helmholtz =
          make_chebyshev_helmholtz(device, fields.geometry, problem.grid, matrix,
                                   scalar.bounded ? bounded_tolerance : plan.diffusion_tolerance());
    } else if (is_implicit) {
      scalars_.back().helmholtz =
          make_direct_helmholtz(device, fields.geometry, {scalar_operators(problem, scalar, plan.order)},
                                plan.diffusion.only_axis >= 0, plan.tuned, spare);
    }
    if (has_source) evaluate(prepare, scalars_.back(), scalars_.back().source_code, scalars_.back().source, 0);
  }
  for (int boundary = 0; boundary < plan.problem.boundary_count(); ++boundary) {
    if (plan.problem.is_boundary(boundary)) flux_boundaries_.push_back(boundary);
  }
  flux_count_ = static_cast<int>(scalars_.size() * flux_boundaries_.size());
  flux_rows_ = device.allocate<double>(static_cast<std::size_t>(rows) * flux_count_);
}

template <class T, int Dim>
void Scalars<T, Dim>::evaluate(Program& program, const Carried& one, const Bytecode& code, T* result, int stage,
                               bool is_given) const {
  for_each(program, one.scalar.name + " values", cells(),
           EvaluateScalar<T, Dim>{fields_.geometry, one.tables.flags, code, is_given, result, fields_.clock, stage});
}

template <class T, int Dim>
void Scalars<T, Dim>::initialise(Program& program) const {
  for (const Carried& one : scalars_) {
    evaluate(program, one, upload_code(program.device(), one.scalar.initial), one.inputs[0], 0,
             !problem_.initial_file.empty());
    for_each(program, one.scalar.name + " is finite", cells(),
             ScalarChange<T>{fields_.geometry.layout, one.inputs[0], one.inputs[0]},
             member_of(fields_.clock, &Clock::max_change));
  }
  resume(program);
}

template <class T, int Dim>
void Scalars<T, Dim>::resume(Program& program) const {
  for (const Carried& one : scalars_)
    boundaries_.fill_scalar_ghosts(program, one.inputs[0], one.scalar.bounded ? 2 : 1);
}

template <class T, int Dim>
void Scalars<T, Dim>::transport(Program& program, const Carried& one, int stage) const {
  const Fields<T>& f = fields_;
  const Scalar& scalar = one.scalar;
  const T* values = one.inputs[stage];
  T* result = one.inputs[(stage + 1) % wray::stages];
  // Only backward Euler keeps bounds at any step.
  const Spread spread{f.clock, wray::span(stage) * scalar.diffusivity, scalar.bounded || plan_.solid != nullptr};
  const auto record = [&](auto bounded, auto implicit) {
    for_each(program, scalar.name, cells(),
             AdvanceScalar<T, Dim, decltype(bounded)::value, decltype(implicit)::value>{
                 f.geometry, one.tables.flags, f.velocity, values, result, one.carried, one.source, f.eddy_viscosity,
                 T(1 / problem_.turbulence.prandtl), plan_.split<T>(scalar.diffusivity, false),
                 plan_.split<T>(scalar.diffusivity, true), f.clock, stage});
  };
  const auto record_scheme = [&](auto implicit) {
    scalar.bounded ? record(std::true_type{}, implicit) : record(std::false_type{}, implicit);
  };
  if (one.helmholtz) one.helmholtz->prepare(program, spread);
  one.helmholtz ? record_scheme(std::true_type{}) : record_scheme(std::false_type{});
  for_each(program, scalar.name + " boundaries", list_of(one.tables.first_link.size - 1),
           ApplyScalarLinks<T>{one.tables.links.items, one.tables.first_link.items, f.velocity[0], values, result,
                               one.carried, f.clock, stage, one.helmholtz ? spread : Spread{}});
  if (one.helmholtz) one.helmholtz->solve(program, spread, result, values);
}

template <class T, int Dim>
int Scalars<T, Dim>::words_moved() const {
  int words = 0;
  for (const Carried& one : scalars_) words += Dim + 4 + (one.helmholtz ? one.helmholtz->words_moved() : 0);
  return words;
}

template <class T, int Dim>
void Scalars<T, Dim>::advance(Program& program, int stage) const {
  const Fields<T>& f = fields_;
  for (const Carried& one : scalars_) {
    const std::string& name = one.scalar.name;
    const T* values = one.inputs[stage];
    T* result = one.inputs[(stage + 1) % wray::stages];
    if (one.scalar.source.depends_on_time()) evaluate(program, one, one.source_code, one.source, stage);
    transport(program, one, stage);
    boundaries_.fill_scalar_ghosts(program, result, one.scalar.bounded ? 2 : 1);
    if (stage == 0)
      for_each(program, name + " change", cells(), ScalarChange<T>{f.geometry.layout, values, result},
               member_of(f.clock, &Clock::max_change));
  }
}

template <class T, int Dim>
void Scalars<T, Dim>::add_buoyancy(Program& program, int stage) const {
  for (const Carried& one : scalars_) {
    const Point& buoyancy = one.scalar.buoyancy;
    if (buoyancy == Point{}) continue;
    for_each(program, one.scalar.name + " buoyancy", cells(),
             AddBuoyancy<T, Dim>{fields_.geometry.layout,
                                 one.tables.flags,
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
