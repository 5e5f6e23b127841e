// Bodies that move, by a given course or freely. They act on the prediction alone, so the projection knows nothing of
// them.
#include "solver/runtime/record.hpp"
#include "solver/step/tables.hpp"
#include "solver/terms/moving/motion_tables.hpp"
#include "solver/terms/term.hpp"

namespace millrace {
namespace {

template <class T, int Dim>
class MovingBodies final : public Term<T, Dim> {
 public:
  explicit MovingBodies(Context<T, Dim>& c)
      : Term<T, Dim>(c, "moving bodies beside fixed ones"),
        tables_(c.device, c.plan),
        windows_{in_case_order(c),
                 tables_.frames,
                 tables_.moving_count,
                 tables_.count,
                 c.device.template allocate<int>(std::size_t{1} * tables_.moving_count * tables_.count),
                 tables_.body_of_segment.items,
                 tables_.body_of_segment.size,
                 tables_.depth},
        next_(c.device.template allocate<Rigid>(tables_.count)),
        groups_(c.device.template allocate<FeelerGroup>(group_count())),
        grips_(c.device.template allocate<Grip<T>>(face_count_of_windows())) {
    const std::size_t sums = has_free_body() ? window_sum::of_trial : window_sum::of_imposing;
    partials_ = c.device.template allocate<double>(sums * windows_.column_count());
    of_segments_ = c.device.template allocate<double>(sums * windows_.segment_count);
    sums_ = c.device.template allocate<double>(sums * tables_.moving_count);
    if (c.device.traits().gpu && can_fuse()) notes_ = c.device.template allocate<T>(face_count_of_windows());
    c.state.add_numbers(MotionRecord::state_name, reinterpret_cast<double*>(tables_.records),
                        motion_record_size * tables_.moving_count, Missing::refuse);
    for (int body = 0; body < tables_.moving_count; ++body) bind_columns(c, body);
    for (std::size_t i = 0; i < c.problem.scalars.size(); ++i) add_scalar(c, i);
  }

  void before_prediction(Program& program, Moment moment) const override {
    move(program, moment);
    if (!moment.is_stage()) return;
    extend(program, "pressure", nullptr, this->fields().held_pressure);
    this->context().boundaries.fill_pressure_ghosts(program, this->fields().held_pressure);
  }

  void initialise(Program& program) const override {
    move(program, Moment::present());
    advance(program, Moment::present());
  }

  void advance(Program& program, Moment moment) const override {
    const Context<T, Dim>& c = this->context();
    for (std::size_t i = 0; i < scalars_.size(); ++i) {
      const Scalar& scalar = c.problem.scalars[i];
      const auto& [conditions, rates, any_given, any_insulated] = scalars_[i];
      T* values = moment.is_stage() ? c.fields.scalars[i].after(moment) : c.fields.scalars[i].before(moment);
      if (any_insulated) extend(program, scalar.name, conditions, values);
      if (any_given)
        for_each(program, scalar.name + " on moving bodies", columns(),
                 ImposeValue<T, Dim>{windows_, c.fields.flags, conditions, c.plan.levels.scalars[i].level,
                                     scalar.diffusivity, c.fields.clock, moment, values, partials_});
      if (any_given && moment.is_stage()) {
        add_up(program, 1);
        for_each(program, scalar.name + " flux", bodies(),
                 NoteValueFlux{tables_.traits, conditions, sums_, c.fields.clock, moment, rates});
      }
      c.boundaries.fill_scalar_ghosts(program, values, scalar.bounded ? 2 : 1);
    }
  }

  /// While other terms calibrate themselves, the windows are still empty.
  void before_projection(Program& program, Moment moment) const override {
    const Fields<T>& f = this->fields();
    impose(program, moment, {{reordered(f.velocity), reordered(f.predicted)}, {nullptr, 0}, nullptr, {}, {}, nullptr});
  }

  /// Each of the start's tendencies gives the whole pressure, in place of the one before.
  void before_correction(Program& program, Moment moment) const override {
    const Fields<T>& f = this->fields();
    if (moment.is_tendency())
      for_each(program, "forget the pressure", f.cells(), ZeroField<T>{f.cells(), f.held_pressure});
  }

  bool can_fuse() const override {
    return std::ranges::all_of(this->context().problem.bodies,
                               [](const Body& body) { return body.motion.has_value(); });
  }

  void fused_advance(Program& program, Moment moment, const FusedVelocities<T, Dim>& u,
                     const FusedKernel<T>& kernel) const override {
    const Fields<T>& f = this->fields();
    if (moment.stage() == 1)
      for_each(program, "first stage's changes", columns(), AddNotes<T, Dim>{windows_, tiled_faces(moment, u)});
    move(program, moment);
    const bool is_first = moment.is_first_stage();
    const double* dt =
        is_first ? member_of(member_of(f.clock, &Clock::state), &ClockState::last_dt) : member_of(f.clock, &Clock::dt);
    const double span = wray::span((moment.stage() + wray::stages - 1) % wray::stages);
    for_each(program, "pressure in windows", columns(),
             HoldInWindows<T, Dim>{
                 windows_,
                 {f.cells(), nullptr, nullptr, u.pressure, kernel.earlier_pressure, dt, span, f.held_pressure},
                 is_first ? f.clock : nullptr});
    extend(program, "pressure", nullptr, f.held_pressure);
  }

  void fused_before_projection(Program& program, Moment moment, const FusedVelocities<T, Dim>& u) const override {
    impose(program, moment, tiled_faces(moment, u));
  }

  void fused_redo_divergence(Program& program, const DivergenceAnew<T, Dim>& anew) const override {
    for_each(program, "divergence in windows", columns(), RedoWindowDivergence<T, Dim>{windows_, anew});
  }

 private:
  struct OnSurfaces {
    const SurfaceValue* conditions;
    double* rates;
    bool any_given = false;
    bool any_insulated = false;
  };

  static CaseGrid<T> in_case_order(const Context<T, Dim>& c) {
    CaseGrid<T> grid{};
    for (int d = 0; d < 3; ++d) {
      const int own = grid.solver_axis[d] = c.solver_axis(d);
      grid.axes[d] = c.fields.geometry.axes[own];
      grid.stride[d] = c.fields.cells().stride(own);
      grid.cells[d] = c.fields.cells().cells[own];
    }
    grid.periods = c.plan.solid->moving.front().periods;
    return grid;
  }

  void bind_columns(Context<T, Dim>& c, int index) const {
    const Body& body = c.problem.bodies[c.plan.solid->moving[index].body];
    auto* record = reinterpret_cast<double*>(element_of(tables_.records, index));
    const auto entry = [&](std::size_t bytes) {
      return element_of(record, static_cast<Offset>(bytes / sizeof(double)));
    };
    for (const LoadColumn& column : load_columns(body.reference, Dim, c.problem.density))
      c.history.bind_weighted(body.name + "." + column.name, entry(offsetof(MotionRecord, loads)), column.weights);
    c.history.bind_weighted(body.name + ".leak", entry(offsetof(MotionRecord, leak)), std::array{1.0});
    for (const MotionColumn& column : motion_columns(Dim, c.problem.density))
      c.history.bind_weighted(body.name + "." + column.name, entry(column.offset), std::array{column.weight});
  }

  void add_scalar(Context<T, Dim>& c, std::size_t index) {
    const Scalar& scalar = c.problem.scalars[index];
    OnSurfaces& on =
        scalars_.emplace_back(OnSurfaces{nullptr, c.device.template allocate<double>(tables_.moving_count)});
    c.state.add_numbers("motion_fluxes/" + std::to_string(index), on.rates, tables_.moving_count, Missing::refuse);
    std::vector<SurfaceValue> conditions;
    for (const RigidShape& shape : c.plan.solid->moving) {
      const ScalarCondition& condition = scalar.conditions[face_count + shape.body];
      const std::string& name = c.problem.bodies[shape.body].name;
      const double* rate = element_of(on.rates, std::ssize(conditions));
      c.history.bind_weighted(scalar.name + ".flux." + name, rate, std::array{scalar.unit() / shape.area});
      if (scalar.capacity > 0) c.history.bind_weighted(scalar.name + ".power." + name, rate, std::array{scalar.unit()});
      conditions.push_back({condition.is_value(), upload_code(c.device, condition.amount)});
      (condition.is_value() ? on.any_given : on.any_insulated) = true;
    }
    on.conditions = c.device.upload(conditions);
  }

  bool has_free_body() const { return tables_.feeler_count > 0; }
  int group_count() const { return divide_up(tables_.feeler_count, FeelerGroup::size); }
  Offset face_count_of_windows() const { return note_of(windows_, 0, windows_.depth, 0); }
  Int3 bodies() const { return list_of(tables_.moving_count); }
  Int3 columns() const { return list_of(windows_.column_count()); }

  Movers<T, Dim> movers(Moment moment) const {
    return {windows_, tables_.traits, tables_.records, next_, this->fields().clock, moment};
  }

  void move(Program& program, Moment moment) const {
    for_each(program, "move bodies", list_of(tables_.count), MoveBodies<T, Dim>{movers(moment)});
    if (tables_.count == 1) return;
    for_each(program, "mark neighbours", Int3{tables_.count, tables_.moving_count, 1},
             MarkNeighbours<T, Dim>{windows_});
    for_each(program, "list neighbours", bodies(), ListNeighbours{tables_.frames, windows_.neighbours, tables_.count});
  }

  Components<T> reordered(const Components<T>& vector) const {
    const Int3 own = windows_.grid.solver_axis;
    return {vector[own[0]], vector[own[1]], vector[own[2]]};
  }

  StageFaces<T, Dim> tiled_faces(Moment moment, const FusedVelocities<T, Dim>& u) const {
    const Fields<T>& f = this->fields();
    return {{reordered(u.buffers[0]), reordered(u.buffers[1])},
            u.choice,
            u.pressure,
            {moment.is_first_stage() ? nullptr : u.pressure, f.held_pressure, f.clock, wray::span(moment.stage())},
            reordered(f.velocity),
            notes_};
  }

  void impose(Program& program, Moment moment, const StageFaces<T, Dim>& faces) const {
    const Fields<T>& f = this->fields();
    const bool is_trial = has_free_body() && !moment.is_present();
    for_each(
        program, "grips", columns(),
        FindGrips<T, Dim>{windows_, f.flags, faces, f.held_pressure, f.viscosity, moment, grips_, is_trial, partials_});
    if (is_trial) respond(program, moment);
    for_each(program, "moving walls", columns(), ImposeMotion<T, Dim>{windows_, faces, moment, grips_, partials_});
    if (moment.is_present()) return;
    add_up(program, window_sum::of_imposing);
    for_each(program, "loads of moving bodies", bodies(), FinishMotion<T, Dim>{movers(moment), sums_});
  }

  void respond(Program& program, Moment moment) const {
    if (moment.is_stage()) {
      for_each(program, "contacts", list_of(tables_.feeler_count), FeelAround<T, Dim>{windows_, tables_.feelers});
      for_each(program, "bounds of contacts", list_of(group_count()),
               BoundFeelers{tables_.feelers, tables_.feeler_count, groups_});
    }
    add_up(program, window_sum::of_trial);
    for_each(program, "free bodies", bodies(), Respond<T, Dim>{movers(moment), sums_, tables_.feelers, groups_});
  }

  void add_up(Program& program, int count) const {
    const int segments = windows_.segment_count;
    sum_rows(program, "sum columns", count * segments, SumColumns{partials_, of_segments_});
    sum_rows(program, "sum segments", count * tables_.moving_count,
             SumSegments{of_segments_, tables_.first_segment, segments, count, sums_});
  }

  void extend(Program& program, const std::string& name, const SurfaceValue* conditions, T* values) const {
    for (int colour = 0; colour < 2; ++colour)
      for_each(program, name + " in moving bodies", columns(),
               ExtendInwards<T, Dim>{windows_, this->fields().flags, conditions, colour, values});
  }

  MotionTables tables_;
  Windows<T, Dim> windows_;
  Rigid* next_;
  FeelerGroup* groups_;
  Grip<T>* grips_;
  double* partials_;
  double* of_segments_;
  double* sums_;
  T* notes_ = nullptr;
  std::vector<OnSurfaces> scalars_;
};

}  // namespace

template <class T, int Dim>
TermPointer<T, Dim> make_moving_bodies(Context<T, Dim>& context) {
  return context.problem.has_motion() ? std::make_unique<MovingBodies<T, Dim>>(context) : nullptr;
}

MILLRACE_TERM(make_moving_bodies);

}  // namespace millrace
