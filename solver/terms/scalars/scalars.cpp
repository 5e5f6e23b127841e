// The transport of a case's scalars, such as a temperature or a concentration.
#include "kernels/terms/fused_scalars.hpp"
#include "solver/runtime/halos.hpp"
#include "solver/runtime/record.hpp"
#include "solver/step/tables.hpp"
#include "solver/step/tabulated.hpp"
#include "solver/terms/scalars/conduction.hpp"
#include "solver/terms/term.hpp"

namespace millrace {
namespace {

std::vector<AxisOperator> scalar_operators(const Problem& problem, const Scalar& scalar, Int3 order) {
  std::vector<AxisOperator> operators = pressure_operators(problem);
  for (int d = 0; d < problem.grid.dimensions(); ++d) {
    operators[d].fixed_low = scalar.conditions[face_of(order[d], false)].is_value();
    operators[d].fixed_high = scalar.conditions[face_of(order[d], true)].is_value();
  }
  return operators;
}

template <class T, int Dim>
class Scalars final : public Term<T, Dim> {
 public:
  explicit Scalars(Context<T, Dim>& c)
      : Term<T, Dim>(c,
                     c.plan.solid != nullptr
                         ? "scalars among bodies"
                         : "implicit diffusion of scalars, unless it is along the one axis of an implicit viscosity") {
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
      if (one.conduction) one.conduction->initialise(program);
      for_each(program, one.scalar.name + " values", f.cells(),
               EvaluateScalar<T, Dim>{f.geometry, one.tables.flags, upload_code(program.device(), one.scalar.initial),
                                      one.level, !this->context().problem.initial_file.empty(), values});
      for_each(program, one.scalar.name + " is finite", f.cells(), ScalarChange<T>{f.cells(), values, values},
               member_of(f.clock, &Clock::max_change));
    }
    resume(program);
  }

  void resume(Program& program) const override {
    for (const Carried& one : scalars_) {
      if (one.conduction) one.conduction->publish(program);
      fill_ghosts(program, one, one.field.before(Moment::present()));
    }
  }

  void begin_step(Program& program) const override {
    const Fields<T>& f = this->fields();
    const auto& walls = this->context().plan.walls;
    for (const Carried& one : scalars_) {
      for_each(program, one.scalar.name + " at walls", list_of(walls != nullptr ? walls->all.size() : 0),
               SetWallConductance<T, ScalarLink>{f.walls, f.wall_samples, one.tables.links, one.tables.link_of_piece,
                                                 one.field.before(Moment::present()), one.level,
                                                 T(one.scalar.diffusivity), f.clock});
    }
  }

  void sample(Program& program, const double* /*averages*/) const override {
    if (this->context().plan.setup.output.has_surface_means()) begin_step(program);
  }

  void advance(Program& program, Moment moment) const override {
    const Fields<T>& f = this->fields();
    for (const Carried& one : scalars_) {
      if (one.conduction && moment.is_first_stage()) one.conduction->advance(program);
      prepare_stage(program, one, moment);
      with_stencil(one, moment, [&](const auto& stencil) { for_each(program, one.scalar.name, f.cells(), stencil); });
      for_each(
          program, one.scalar.name + " boundaries", list_of(one.tables.first_link.size - 1),
          ApplyScalarLinks<T>{one.tables.links, one.tables.first_link.items, f.velocity[0], one.field.before(moment),
                              one.field.after(moment), one.carried, f.clock, moment.stage(), spread(one, moment)});
      finish_stage(program, one, moment);
      if (one.conduction) one.conduction->charge(program, moment);
    }
  }

  /// The other ways of solving for implicit diffusion overwrite the pressure, or hold loops of their own.
  bool can_fuse() const override {
    const Plan& plan = this->context().plan;
    return plan.solid == nullptr && std::ranges::none_of(scalars_, [&](const Carried& one) {
             return one.helmholtz && (plan.diffusion.only_axis < 0 || !plan.has_implicit_viscosity());
           });
  }

  void join_fused(FusedTerms<T>& terms, Moment moment) const override {
    terms.reads_velocity = true;
    terms.words_moved += words_moved();
    if (const Carried* one = first_central(); one != nullptr && moment.is_stage())
      terms.scalar = as_fused(*one, moment);
  }

  void fused_add_forces(Program& program, Moment moment, const FusedVelocities<T, Dim>& /*velocities*/) const override {
    for (const Carried& one : scalars_) prepare_stage(program, one, moment);
  }

  void fused_advance(Program& program, Moment moment, const FusedVelocities<T, Dim>& velocities,
                     const FusedKernel<T>& kernel) const override {
    const Fields<T>& f = this->fields();
    const Shell<Dim>& shell = this->context().boundaries.shell();
    const auto kinds = this->context().problem.face_kinds();
    const bool has_faces =
        std::ranges::any_of(std::span(kinds).first(2 * Dim), [](FaceKind kind) { return kind != FaceKind::periodic; });
    for (const Carried& one : scalars_) {
      const std::string& name = one.scalar.name;
      if (kernel.march && !(kernel.advanced_scalar && &one == first_central()))
        kernel.march(name, as_fused(one, moment));
      with_stencil(
          one, moment, [&]<bool Bounded, bool Implicit>(const AdvanceScalar<T, Dim, Bounded, Implicit>& general) {
            const AdvanceFusedScalar<T, Dim, Bounded, Implicit> cells{general,
                                                                      velocities,
                                                                      shell,
                                                                      one.tables.links,
                                                                      one.tables.link_of_point,
                                                                      spread(one, moment),
                                                                      !kernel.wrote_pressure};
            MaxNorm* change = !Implicit && moment.is_first_stage() ? member_of(f.clock, &Clock::max_change) : nullptr;
            if (kernel.march && has_faces)
              for_each(program, name + " boundaries", list_of(shell.size()),
                       AdvanceScalarBesideFaces<T, Dim, Bounded, Implicit>{cells}, change);
            if constexpr (Dim == 2 && !Implicit) {
              if (!kernel.march) for_each(program, name, f.cells(), cells, change);
            }
          });
      if (one.helmholtz) finish_stage(program, one, moment);
    }
    program.merge_halos([&] {
      for (const Carried& one : scalars_) {
        const int reach = one.scalar.bounded ? 2 : 1;
        exchange_halos(program, f.geometry, one.field.after(moment), {1, reach, reach});
      }
    });
  }

  void measure(Program& program, const HistoryColumns& row) const override {
    begin_step(program);
    for (const Carried& one : scalars_) {
      if (one.conduction) one.conduction->measure(program, row);
      for (const auto& [boundary, columns] : one.flux_columns) {
        const DeviceList<int>& members = one.tables.members[boundary];
        reduce(program, one.scalar.name + " flux", list_of(members.size),
               MeasureScalarFlux<T>{one.tables.links, members.items, this->fields().velocity[0],
                                    one.field.before(Moment::present()),
                                    one.conduction ? one.conduction->temperature() : nullptr, one.level,
                                    one.scalar.unit(), row, columns[0], columns[1]});
      }
    }
  }

 private:
  struct Carried {
    Scalar scalar;
    double level;
    ScalarTables tables;
    Tabulated<T, Dim> source;
    ScalarField<T> field{};
    T* carried = nullptr;
    bool has_changing_links = false;
    std::unique_ptr<Helmholtz<T>> helmholtz;         ///< null if its diffusion is explicit
    std::unique_ptr<Conduction<T>> conduction;       ///< null without conducting solids
    std::map<int, std::array<int, 2>> flux_columns;  ///< by boundary: of the flux, and of the power or -1
  };

  void add(Context<T, Dim>& c, std::size_t index) {
    const Plan& plan = c.plan;
    const Scalar& scalar = c.problem.scalars[index];
    const bool is_implicit = plan.diffusion.implicit && scalar.diffusivity > 0;
    const bool is_iterated = is_implicit && plan.is_irregular();
    DiffusionMatrix matrix;
    const Expression tabulated = scalar.source.uses_flow() ? Expression(1.0) : scalar.source;
    scalars_.push_back({scalar, plan.levels.scalars[index].level,
                        ScalarTables(c.device, plan, index, c.fields.cells(), is_iterated ? &matrix : nullptr),
                        Tabulated<T, Dim>(c.prepare, c.fields.geometry, c.fields.clock, {&tabulated, 1})});
    Carried& one = scalars_.back();
    one.field = {{c.allocate_field(), c.allocate_field(), c.allocate_field()},
                 one.tables.flags,
                 one.tables.links,
                 one.tables.link_of_piece,
                 scalar.source.uses_flow() ? c.allocate_field() : nullptr,
                 std::make_shared<std::map<std::pair<Offset, int>, int>>(std::move(one.tables.link_at))};
    one.carried = c.allocate_field();
    c.fields.scalars.push_back(one.field);
    c.state.add_field(scalar_state_name(index), one.field.before(Moment::present()), Missing::refuse);
    for (int boundary = 0; boundary < plan.problem().boundary_count(); ++boundary) {
      if (!plan.problem().is_boundary(boundary) || plan.problem().is_moving(boundary)) continue;
      const std::string name = plan.problem().boundary_name(boundary);
      one.flux_columns[boundary] = {c.history.bind(scalar.name + ".flux." + name),
                                    scalar.capacity > 0 ? c.history.bind(scalar.name + ".power." + name) : -1};
    }
    if (plan.networks[index] != nullptr)
      one.conduction = std::make_unique<Conduction<T>>(c.device, plan, c.fields, index, one.tables, c.state, c.history);

    if (is_iterated) {
      constexpr double bounded_tolerance = 1e-11;
      one.helmholtz = make_chebyshev_helmholtz(c.device, c.fields.geometry, c.problem.grid, matrix,
                                               scalar.bounded ? bounded_tolerance : plan.diffusion_tolerance());
    } else if (is_implicit) {
      one.helmholtz =
          make_direct_helmholtz(c.device, c.fields.geometry, {scalar_operators(c.problem, scalar, plan.order)},
                                plan.diffusion.only_axis >= 0, plan.is_tuned(), c.projection.direct().pressure());
    }
    one.has_changing_links =
        std::ranges::any_of(scalar.conditions, &Expression::depends_on_time, &ScalarCondition::amount) ||
        (plan.walls != nullptr && scalar.source.depends_on_time());
    evaluate_links(c.prepare, one, Moment::present());
  }

  void evaluate_links(Program& program, const Carried& one, Moment moment) const {
    for_each(program, one.scalar.name + " boundary values", list_of(one.tables.link_count),
             EvaluateScalarLinks{one.tables.links, one.level, this->fields().clock, moment});
  }

  void fill_ghosts(Program& program, const Carried& one, T* values) const {
    this->context().boundaries.fill_scalar_ghosts(program, values, one.scalar.bounded ? 2 : 1);
  }

  /// None if the diffusion is explicit. Only backward Euler keeps bounds at any step.
  Spread spread(const Carried& one, Moment moment) const {
    if (!one.helmholtz) return {};
    return {this->fields().clock, wray::span(moment.stage()) * one.scalar.diffusivity,
            one.scalar.bounded || this->context().plan.solid != nullptr};
  }

  void prepare_stage(Program& program, const Carried& one, Moment moment) const {
    one.source.refresh(program, one.scalar.name + " source", moment);
    if (one.has_changing_links) evaluate_links(program, one, moment);
    if (one.helmholtz) one.helmholtz->prepare(program, spread(one, moment));
  }

  const Carried* first_central() const {
    const auto found = std::ranges::find_if(scalars_, [](const Carried& one) { return !one.scalar.bounded; });
    return found == scalars_.end() ? nullptr : &*found;
  }

  ScalarStencil<T> stencil_of(const Carried& one, Moment moment) const {
    const Plan& plan = this->context().plan;
    const Turbulence& turbulence = plan.problem().turbulence;
    return {plan.split<T>(one.scalar.diffusivity, false), plan.split<T>(one.scalar.diffusivity, true),
            T(turbulence.is_modelled() ? 1 / turbulence.prandtl : 0), wray::Weights<T>::of(moment.stage())};
  }

  ProductField<T> source_of(const Carried& one) const {
    if (!one.scalar.source.uses_flow()) return one.source[0];
    const Layout& layout = this->fields().cells();
    return {one.source[0].profile,
            one.field.source,
            {1, static_cast<int>(layout.row), Dim == 3 ? static_cast<int>(layout.plane) : 0}};
  }

  FusedScalar<T> as_fused(const Carried& one, Moment moment) const {
    return {true,          one.field.before(moment), one.field.after(moment), one.carried,
            one.source[0], one.helmholtz != nullptr, one.scalar.bounded,      stencil_of(one, moment)};
  }

  /// Calls `record` with the scalar's AdvanceScalar.
  template <class Record>
  void with_stencil(const Carried& one, Moment moment, const Record& record) const {
    const Fields<T>& f = this->fields();
    const Turbulence& turbulence = this->context().problem.turbulence;
    const auto with_scheme = [&](auto bounded, auto implicit) {
      record(AdvanceScalar<T, Dim, decltype(bounded)::value, decltype(implicit)::value>{
          f.geometry, one.tables.flags, f.velocity, one.field.before(moment), one.field.after(moment), one.carried,
          source_of(one), turbulence.is_modelled() ? f.eddy_viscosity : one.field.before(moment),
          stencil_of(one, moment), f.clock, moment.stage()});
    };
    const auto with_diffusion = [&](auto implicit) {
      one.scalar.bounded ? with_scheme(std::true_type{}, implicit) : with_scheme(std::false_type{}, implicit);
    };
    one.helmholtz ? with_diffusion(std::true_type{}) : with_diffusion(std::false_type{});
  }

  /// The first stage also notes the largest change.
  void finish_stage(Program& program, const Carried& one, Moment moment) const {
    const Fields<T>& f = this->fields();
    const T* values = one.field.before(moment);
    T* result = one.field.after(moment);
    if (one.helmholtz) one.helmholtz->solve(program, spread(one, moment), result, values);
    fill_ghosts(program, one, result);
    if (moment.is_first_stage())
      for_each(program, one.scalar.name + " change", f.cells(), ScalarChange<T>{f.cells(), values, result},
               member_of(f.clock, &Clock::max_change));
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
