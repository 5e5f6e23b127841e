// The transport of a case's scalars, such as a temperature or a concentration.
#include "solver/runtime/record.hpp"
#include "solver/step/tables.hpp"
#include "solver/terms/scalars/scalar_tables.hpp"
#include "solver/terms/term.hpp"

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

template <class T, int Dim>
class Scalars final : public Term<T, Dim> {
 public:
  explicit Scalars(Context<T, Dim>& c) : Term<T, Dim>(c, "scalars") {
    for (std::size_t i = 0; i < c.problem.scalars.size(); ++i) add(c, i);
  }

  int words_moved() const override {
    int words = 0;
    for (const Carried& one : scalars_) words += Dim + 4 + (one.helmholtz ? one.helmholtz->words_moved() : 0);
    return words;
  }

  void initialise(Program& program) const override {
    const Fields<T>& f = this->fields();
    for (const Carried& one : scalars_) {
      T* values = one.field.before(Moment::present());
      evaluate(program, one, upload_code(program.device(), one.scalar.initial), values, Moment::present(),
               !this->context().problem.initial_file.empty());
      for_each(program, one.scalar.name + " is finite", f.cells(), ScalarChange<T>{f.cells(), values, values},
               member_of(f.clock, &Clock::max_change));
    }
    resume(program);
  }

  void resume(Program& program) const override {
    for (const Carried& one : scalars_) fill_ghosts(program, one, one.field.before(Moment::present()));
  }

  /// The first stage also notes the largest change.
  void advance(Program& program, Moment moment) const override {
    const Fields<T>& f = this->fields();
    for (const Carried& one : scalars_) {
      const T* values = one.field.before(moment);
      T* result = one.field.inputs[(moment.stage() + 1) % wray::stages];
      if (one.scalar.source.depends_on_time()) evaluate(program, one, one.source_code, one.source, moment);
      transport(program, one, moment, values, result);
      fill_ghosts(program, one, result);
      if (moment.is_first_stage())
        for_each(program, one.scalar.name + " change", f.cells(), ScalarChange<T>{f.cells(), values, result},
                 member_of(f.clock, &Clock::max_change));
    }
  }

  void measure(Program& program, const HistoryColumns& row) const override {
    for (const Carried& one : scalars_) {
      for (const auto& [boundary, column] : one.flux_columns) {
        const DeviceList<int>& members = one.tables.members[boundary];
        reduce(program, one.scalar.name + " flux", list_of(members.size),
               MeasureScalarFlux<T>{one.tables.links.items, members.items, this->fields().velocity[0],
                                    one.field.before(Moment::present()), row, column});
      }
    }
  }

 private:
  struct Carried {
    Scalar scalar;
    ScalarTables tables;
    ScalarField<T> field{};
    T* carried = nullptr;
    T* source = nullptr;
    Bytecode source_code;
    std::unique_ptr<Helmholtz<T>> helmholtz;  ///< null if its diffusion is explicit
    std::map<int, int> flux_columns;          ///< by boundary
  };

  void add(Context<T, Dim>& c, std::size_t index) {
    const Plan& plan = c.plan;
    const Scalar& scalar = c.problem.scalars[index];
    const bool is_implicit = plan.diffusion.implicit && scalar.diffusivity > 0;
    const bool is_iterated = is_implicit && plan.is_irregular();
    DiffusionMatrix matrix;
    scalars_.push_back({scalar, ScalarTables(c.device, plan, plan.problem().scalars[index], c.fields.cells(),
                                             is_iterated ? &matrix : nullptr)});
    Carried& one = scalars_.back();
    one.field = {{c.allocate_field(), c.allocate_field(), c.allocate_field()}, one.tables.flags};
    one.carried = c.allocate_field();
    c.fields.scalars.push_back(one.field);
    c.state.add_field(scalar_state_name(index), one.field.before(Moment::present()), Missing::refuse);
    for (int boundary = 0; boundary < plan.problem().boundary_count(); ++boundary) {
      if (plan.problem().is_boundary(boundary))
        one.flux_columns[boundary] = c.history.bind(scalar.name + ".flux." + plan.problem().boundary_name(boundary));
    }

    if (is_iterated) {
      constexpr double bounded_tolerance = 1e-11;
      one.helmholtz = make_chebyshev_helmholtz(c.device, c.fields.geometry, c.problem.grid, matrix,
                                               scalar.bounded ? bounded_tolerance : plan.diffusion_tolerance());
    } else if (is_implicit) {
      one.helmholtz =
          make_direct_helmholtz(c.device, c.fields.geometry, {scalar_operators(c.problem, scalar, plan.order)},
                                plan.diffusion.only_axis >= 0, plan.is_tuned(), c.projection.direct().pressure());
    }
    if (scalar.source.is_zero()) return;
    one.source = c.allocate_field();
    one.source_code = upload_code(c.device, scalar.source);
    evaluate(c.prepare, one, one.source_code, one.source, Moment::present());
  }

  void evaluate(Program& program, const Carried& one, const Bytecode& code, T* result, Moment moment,
                bool is_given = false) const {
    const Fields<T>& f = this->fields();
    for_each(program, one.scalar.name + " values", f.cells(),
             EvaluateScalar<T, Dim>{f.geometry, one.tables.flags, code, is_given, result, f.clock, moment});
  }

  void fill_ghosts(Program& program, const Carried& one, T* values) const {
    this->context().boundaries.fill_scalar_ghosts(program, values, one.scalar.bounded ? 2 : 1);
  }

  void transport(Program& program, const Carried& one, Moment moment, const T* values, T* result) const {
    const Fields<T>& f = this->fields();
    const Plan& plan = this->context().plan;
    const Scalar& scalar = one.scalar;
    const int stage = moment.stage();
    // Only backward Euler keeps bounds at any step.
    const Spread spread{f.clock, wray::span(stage) * scalar.diffusivity, scalar.bounded || plan.solid != nullptr};
    const auto record = [&](auto bounded, auto implicit) {
      for_each(program, scalar.name, f.cells(),
               AdvanceScalar<T, Dim, decltype(bounded)::value, decltype(implicit)::value>{
                   f.geometry, one.tables.flags, f.velocity, values, result, one.carried, one.source, f.eddy_viscosity,
                   T(1 / plan.problem().turbulence.prandtl), plan.split<T>(scalar.diffusivity, false),
                   plan.split<T>(scalar.diffusivity, true), f.clock, stage});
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

  std::vector<Carried> scalars_;
};

}  // namespace

template <class T, int Dim>
TermPointer<T, Dim> make_scalars(Context<T, Dim>& context) {
  return !context.problem.scalars.empty() ? std::make_unique<Scalars<T, Dim>>(context) : nullptr;
}

MILLRACE_TERM(make_scalars);

}  // namespace millrace
