// Zones of porous resistance, and fans.
#include "solver/runtime/record.hpp"
#include "solver/step/tables.hpp"
#include "solver/terms/term.hpp"
#include "solver/terms/zones/zone_tables.hpp"

namespace millrace {
namespace {

template <class T, int Dim>
class Zones final : public Term<T, Dim> {
 public:
  explicit Zones(Context<T, Dim>& c)
      : Term<T, Dim>(c, "zones with implicit diffusion"), tables_(c.device, c.plan, c.fields.cells()) {
    const std::size_t count = tables_.mode_count;
    auto* memory = c.device.template allocate<double>(ModeMemory::size * count);
    c.state.add_numbers(ModeMemory::state_name, memory, static_cast<int>(ModeMemory::size * count), Missing::refuse);
    modes_ = {tables_.modes,
              reinterpret_cast<ModeMemory*>(memory),
              tables_.mode_count,
              c.device.template allocate<double>(count * count),
              c.device.template allocate<double>(count * count),
              c.device.template allocate<double>(count)};
    if (tables_.first_fan > 0) stored_ = allocate_vector<T>(c.device, c.fields.cells(), Dim);
    for (int d = 0; d < Dim && tables_.first_fan > 0; ++d)
      c.state.add_field(std::string("resistance_") + axis_names[d], stored_[c.solver_axis(d)], Missing::refuse);
    for (const std::string& name : tables_.fan_names) {
      fan_columns_.push_back(c.history.bind(name + ".flow"));
      c.history.bind(name + ".pressure_rise");
    }
  }

  void calibrate(Program& program, const std::function<void()>& project) const override {
    const Context<T, Dim>& c = this->context();
    const Fields<T>& f = c.fields;
    for (int mode = -1; mode < modes_.count; ++mode) {
      for_each(program, "clear", with_low_faces<Dim>(f.cells()), ClearVector<T, Dim>{f.cells(), f.predicted});
      for_each(program, "unit force", list_of(mode < 0 ? 0 : tables_.cells.size),
               SetUnitForce<T, Dim>{f.cells(), tables_.cells.items, tables_.faces, mode, f.predicted});
      project();
      measure_modes(program, stored_velocity(), Measured::flows);
      once(program, "note response", NoteModeResponse{modes_, mode});
    }
  }

  void add_forces(Program& program, Moment moment) const override {
    const bool is_held = moment.is_stage() && this->context().plan.holds_pressure();
    apply(program, moment, stored_velocity(), this->fields().base,
          is_held ? wray::carried_weight(moment.stage()) : base_weight(moment));
  }

  /// At the start, the fans get their first forces.
  void update(Program& program, Moment moment) const override {
    if (!moment.is_present()) return;
    measure_modes(program, stored_velocity(), Measured::flows);
    for_each(program, "first zone forces", list_of(1), ChooseZoneForces{modes_, this->fields().clock, true});
  }

  void measure(Program& program, const HistoryColumns& row) const override {
    measure_modes(program, stored_velocity(), Measured::fans);
    for (int mode = tables_.first_fan; mode < modes_.count; ++mode) {
      once(program, "note fan",
           NoteFan{element_of(modes_.list, mode), element_of(modes_.memory, mode), this->context().problem.density, row,
                   fan_columns_[mode - tables_.first_fan]});
    }
  }

  bool can_fuse() const override { return !this->context().plan.has_implicit_viscosity(); }

  void fused_advance(Program& program, Moment moment, const FusedVelocities<T, Dim>& u,
                     const FusedKernel<T>& /*kernel*/) const override {
    apply(program, moment, u, this->fields().velocity, base_weight(moment));
  }

  void fused_redo_divergence(Program& program, const DivergenceAnew<T, Dim>& anew) const override {
    for_each(program, "divergence in zones", list_of(tables_.changed_cells.size),
             RedoZoneDivergence<T, Dim>{anew, tables_.changed_cells.items});
  }

 private:
  enum class Measured : std::uint8_t { fans, flows, flows_and_resistances };

  static double base_weight(Moment moment) { return moment.is_first_stage() ? wray::base_weight : 0; }

  StoredVelocities<T> stored_velocity() const { return {this->fields().velocity, this->fields().predicted}; }

  template <class Velocities>
  ZoneFlow<T, Dim, Velocities> flow(const Velocities& u) const {
    return {this->fields().geometry, u, tables_.cells.items, tables_.faces, stored_, this->fields().clock};
  }

  template <class Velocities>
  void measure_modes(Program& program, const Velocities& u, Measured what) const {
    for (const auto& [cells, modes, is_fan] : tables_.parts) {
      if (is_fan)
        reduce(program, "fan flow", cells,
               MeasureFan<T, Dim, Velocities>{flow(u), element_of(modes_.list, std::ranges::max(modes))});
      if (is_fan || what == Measured::fans) continue;
      MeasureModes<T, Dim, Velocities> functor{flow(u), what == Measured::flows_and_resistances, {}};
      for (int c = 0; c < Dim; ++c) functor.modes[c] = modes[c] < 0 ? nullptr : element_of(modes_.list, modes[c]);
      reduce(program, "zone flow", cells, functor);
    }
  }

  template <class Velocities>
  void apply(Program& program, Moment moment, const Velocities& u, const Components<T>& kept,
             double kept_weight) const {
    const Boundaries<T, Dim>& boundaries = this->context().boundaries;
    if (moment.is_first_stage()) {
      measure_modes(program, u, Measured::flows_and_resistances);
      for_each(program, "choose zone forces", list_of(1), ChooseZoneForces{modes_, this->fields().clock, false});
    }
    for (const Block& batch : tables_.batches) {
      for_each(program, "zone forces", batch,
               ApplyZoneForce<T, Dim, Velocities>{flow(u), modes_.memory, moment, kept, T(kept_weight),
                                                  boundaries.shell(), boundaries.face_force()});
    }
  }

  ZoneTables<T> tables_;
  ZoneModes modes_{};
  Components<T> stored_{};
  std::vector<int> fan_columns_;
};

}  // namespace

template <class T, int Dim>
TermPointer<T, Dim> make_zones(Context<T, Dim>& context) {
  return context.problem.has_zone_forces() ? std::make_unique<Zones<T, Dim>>(context) : nullptr;
}

MILLRACE_TERM(make_zones);

}  // namespace millrace
