// The immersed boundary method: what the bodies' surfaces do to the flow, and what the flow does to them.
#include "kernels/step/surface.hpp"
#include "solver/runtime/record.hpp"
#include "solver/terms/immersed/body_tables.hpp"
#include "solver/terms/term.hpp"

namespace millrace {
namespace {

template <class T, int Dim>
class ImmersedBoundary final : public Term<T, Dim> {
 public:
  explicit ImmersedBoundary(Context<T, Dim>& c)
      : Term<T, Dim>(c, "bodies"),
        tables_(c.device, c.plan, c.fields.cells()),
        values_(c.device.template allocate<T>(tables_.links.size + tables_.held.size)),
        weighed_(c.device.template allocate<T>(tables_.cut_faces.size)),
        forces_(c.device.template allocate<double>(tables_.contacts.size + tables_.links.size + tables_.driven.size)),
        net_outflow_(c.device.template allocate<double>(1)),
        gradient_squares_(c.device.template allocate<double>(1)),
        leaks_(c.device.template allocate<double>(c.problem.bodies.size())),
        levels_(c.device.template allocate<double>(2)) {
    c.state.add_numbers("pressure_level", levels_, 1, Missing::zero);
    c.fields.wall_gradient_squares = gradient_squares_;
    c.fields.pressure_level = levels_;
    for (int index = 0; index < std::ssize(c.problem.bodies); ++index) {
      const Body& body = c.plan.solid->problem.bodies[index];
      if (body.motion) continue;
      changes_ |= depends_on_time(body.surface_velocity);
      for (const LoadColumn& column : load_columns(body.reference, Dim, c.problem.density))
        c.history.bind_weighted(body.name + "." + column.name, reported_loads(index), column.weights);
      c.history.bind_weighted(body.name + ".leak", element_of(leaks_, index), std::array{1.0});
    }
    bind_totals(c);
    if (!c.device.traits().gpu) return;
    walls_ = {tables_.faces.items,
              tables_.faces.size,
              tables_.first_face,
              tables_.links.items,
              values_,
              c.device.template allocate<double>(tables_.contacts.size + tables_.links.size),
              c.fields.viscosity,
              needs_own_balance(*c.plan.solid)};
  }

  void prescribe(Program& program) const override { evaluate(program, Moment::present()); }

  void initialise(Program& program) const override {
    if (this->context().plan.starts_with_pressure) return measure_levels(program, {});  // the file holds fluxes
    weigh_start(program, true, this->fields().predicted[0]);
  }

  void refine_start(Program& program) const override { weigh_start(program, false, this->fields().velocity[0]); }

  /// Adds the surfaces' share to the right-hand side.
  void before_diffusion(Program& program, Moment moment) const override {
    const Fields<T>& f = this->fields();
    if (changes_) evaluate(program, moment);
    for_each(program, "pull to walls", list_of(tables_.first_link.size - 1),
             PullToWalls<T>{tables_.links.items, tables_.first_link.items, values_, f.velocity[0], f.predicted[0],
                            f.clock, spanned_viscosity(moment)});
  }

  /// Completes `predicted` at the surfaces, and balances each region's flux.
  void before_projection(Program& program, Moment moment) const override {
    const Fields<T>& f = this->fields();
    const bool was_pulled = moment.is_stage() && this->context().plan.has_implicit_viscosity();
    if (!moment.is_stage()) {
      for_each(program, "zero solid", f.cells(), ZeroSolid<T, Dim>{f.cells(), f.flags, f.predicted});
    } else if (changes_ && !was_pulled) {
      evaluate(program, moment);
    }
    const int fluid_points = tables_.first_link.size - 1;
    T* predicted = f.predicted[0];
    for_each(program, "walls", list_of(fluid_points + tables_.held.size),
             ImposeWalls<T>{tables_.links.items, tables_.first_link.items, fluid_points, tables_.held.items,
                            moment.is_tendency() ? nullptr : values_, f.velocity[0], predicted, f.clock,
                            spanned_viscosity(moment), was_pulled});
    if (!moment.is_present())
      for_each(program, "cut faces", list_of(tables_.cut_faces.size),
               WeighCutFaces<T>{tables_.cut_faces.items, moment.is_stage() ? f.velocity[0] : nullptr, predicted});
    balance_regions(program, StoredVelocities<T>{f.velocity, f.predicted});
  }

  /// Adds the stage's share to the forces. A tendency gives those of the present instant.
  void before_correction(Program& program, Moment moment) const override {
    if (moment.is_present()) return;
    const Fields<T>& f = this->fields();
    follow_level(program, moment);
    note_drive_forces(program, moment);
    for_each(program, "forces", list_of(tables_.contacts.size + tables_.links.size),
             NoteForces<T, Dim>{f.geometry, tables_.contacts.items, tables_.contacts.size, tables_.links.items, values_,
                                f.velocity, moment.is_tendency() ? f.velocity[0] : f.predicted[0], f.held_pressure,
                                levels_, hydrostatic(), this->context().projection.increment(moment), f.viscosity,
                                ForceShare::of(moment), forces_});
  }

  /// Sums the last step's loads, body after body.
  void settle(Program& program) const override {
    int index = 0;
    for (const DeviceList<Lever>& levers : tables_.levers)
      reduce(program, "loads", list_of(levers.size), SumLoads{levers.items, forces_, loads(index++)});
  }

  void measure(Program& program, const HistoryColumns& row) const override {
    const Fields<T>& f = this->fields();
    int body = 0;
    for (const DeviceList<Int3>& cells : tables_.surface_cells)
      reduce(program, "leak", list_of(cells.size),
             MeasureLeak<T, Dim>{f.geometry, cells.items, f.velocity, element_of(leaks_, body++)});
    for_each(program, "totals", list_of(total_columns_.size),
             NoteTotals{total_columns_.items, total_weights_, reported_loads(0), load_count * body, row});
    reduce(program, "wall dissipation", list_of(tables_.links.size),
           MeasureWalls<T>{tables_.links.items, values_, f.velocity[0], gradient_squares_});
  }

  bool can_fuse() const override { return true; }

  void join_fused(FusedTerms<T>& terms, Moment /*moment*/) const override { terms.walls = &walls_; }

  void fused_add_forces(Program& program, Moment moment, const FusedVelocities<T, Dim>& /*u*/) const override {
    if (changes_) evaluate(program, moment);
  }

  void fused_before_projection(Program& program, Moment moment, const FusedVelocities<T, Dim>& u) const override {
    if (walls_.balances_regions) balance_regions(program, u);
    if (has_changing_drive()) note_drive_forces(program, moment);
  }

  void fused_settle(Program& program, const StepPressure<T>& pressure) const override {
    measure_levels(program, pressure);
    if (!has_changing_drive()) note_drive_forces(program, Moment::tendency());
    for_each(program, "forces", list_of(tables_.contacts.size + tables_.links.size),
             CompleteForces<T, Dim>{this->fields().geometry, tables_.contacts.items, tables_.contacts.size,
                                    walls_.fluxes, pressure, element_of(levels_, 1), hydrostatic(), forces_});
    settle(program);
  }

 private:
  template <class Velocities>
  void balance_regions(Program& program, const Velocities& u) const {
    for (const DeviceList<PortFace>& ports : tables_.regions) {
      reduce(program, "net flux", list_of(ports.size), SumPorts<Velocities>{ports.items, u, net_outflow_});
      for_each(program, "balance flux", list_of(ports.size), BalancePorts<T, Velocities>{ports.items, u, net_outflow_});
    }
  }

  void weigh_start(Program& program, bool is_first, T* velocity) const {
    for_each(program, "cut faces", list_of(tables_.cut_faces.size),
             WeighStart<T>{tables_.cut_faces.items, is_first, velocity, weighed_});
  }

  bool has_changing_drive() const { return depends_on_time(this->context().problem.acceleration); }

  void note_drive_forces(Program& program, Moment moment) const {
    const Fields<T>& f = this->fields();
    for_each(program, "drive forces", list_of(tables_.driven.size),
             NoteDriveForces{tables_.driven.items, f.gradient, f.clock, ForceShare::of(moment), moment,
                             element_of(forces_, tables_.contacts.size + tables_.links.size)});
  }

  LinearField hydrostatic() const {
    const Plan& plan = this->context().plan;
    LinearField field = plan.orient(plan.levels.pressure);
    field.constant -= plan.levels.ambient;
    return field;
  }

  void measure_levels(Program& program, const StepPressure<T>& pressure) const {
    const Fields<T>& f = this->fields();
    if (const double weight = this->context().projection.mean_weight(); weight != 0)
      reduce(program, "pressure levels", f.cells(),
             MeasureLevels<T, Dim>{f.geometry, f.flags, f.held_pressure, pressure, weight, levels_});
  }

  /// Moving bodies change the held pressure inside them, and so its mean. Every stage needs that for the forces on
  /// fixed bodies, and a history row for its pressures.
  void follow_level(Program& program, Moment moment) const {
    const Context<T, Dim>& c = this->context();
    const bool is_needed = moment.is_last_stage() || (moment.is_stage() && tables_.contacts.size > 0);
    if (const double weight = c.projection.mean_weight(); weight != 0 && c.problem.has_motion() && is_needed)
      reduce(program, "pressure level", c.fields.cells(),
             FindFluidMean<T, Dim>{c.fields.geometry, c.fields.flags, c.fields.held_pressure, weight, levels_});
  }

  void bind_totals(Context<T, Dim>& c) {
    std::vector<int> columns;
    std::vector<double> weights;
    for (const Total& total : c.plan.setup.output.totals) {
      for (const LoadColumn& column : load_columns(total.reference, Dim, c.problem.density)) {
        columns.push_back(c.history.bind(total.name + "." + column.name));
        for (const double weight : weights_in_total(*c.plan.solid, total, column.weights)) weights.push_back(weight);
      }
    }
    total_columns_ = upload_list(c.device, columns);
    total_weights_ = c.device.upload(weights);
  }

  double* loads(int body) const {
    return element_of(this->context().projection.record(), body_record::loads + load_count * body);
  }

  /// A wall model adds its own loads to those.
  const double* reported_loads(int body) const {
    return this->context().plan.walls != nullptr ? element_of(this->fields().wall_loads, load_count * body)
                                                 : loads(body);
  }

  T spanned_viscosity(Moment moment) const {
    return moment.is_stage() ? T(wray::span(moment.stage())) * this->fields().viscosity : 0;
  }

  void evaluate(Program& program, Moment moment) const {
    for_each(program, "surface values", list_of(tables_.surface_points.size),
             EvaluateSurfaces<T>{tables_.surface_points.items, values_, this->fields().clock, moment});
  }

  BodyTables<T> tables_;
  bool changes_ = false;
  T* values_;
  T* weighed_;
  double* forces_;
  double* net_outflow_;
  double* gradient_squares_;
  double* leaks_;
  double* levels_;  ///< see MeasureLevels
  FusedWalls<T> walls_{};
  DeviceList<int> total_columns_;
  const double* total_weights_ = nullptr;
};

}  // namespace

template <class T, int Dim>
TermPointer<T, Dim> make_immersed_boundary(Context<T, Dim>& context) {
  return context.plan.solid != nullptr ? std::make_unique<ImmersedBoundary<T, Dim>>(context) : nullptr;
}

MILLRACE_TERM(make_immersed_boundary);

}  // namespace millrace
