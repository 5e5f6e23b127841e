// The fused steps of large grids.
#include "kernels/step/implicit.hpp"
#include "solver/step/fused/tiled_bodies.hpp"
#include "solver/step/fused/tiles.cuh"

namespace millrace {
namespace {

template <class T, int Dim>
class ExplicitTileStep final : public Tiles<T, Dim> {
  using Base = Tiles<T, Dim>;
  using Base::context, Base::fields, Base::halos, Base::job, Base::terms, Base::velocities;

 public:
  ExplicitTileStep(const Context<T, Dim>& c, const Terms<T, Dim>& case_terms) : Base(c, case_terms) {}

  /// Once it is known that the step will be used.
  void allocate() {
    divergence_ = context.allocate_field();
    job.divergence = this->start_of(divergence_);
    if (context.plan.solid == nullptr) return;
    this->pressures[1] = context.allocate_field();
    bodies_ = std::make_unique<TiledBodies<T, Dim>>(context, *terms.join_fused(rk3_stages[0]).walls);
  }

  int words_moved() const override {
    const DirectSolver<T, Dim>& solver = context.projection.direct();
    const int solve = (solver.first_pass().completes_divergence() ? 0 : 2) + solver.words_moved();
    return 3 * Dim + 2 + context.projection.direct_solves() * solve + this->term_words;
  }

  int steps_per_pass(std::int64_t period) const override {
    if (bodies_) return 1;  // an idle step's solves would overwrite the second stage's pressure
    if (fields.cells().is_divided()) return 1;
    constexpr double microseconds_per_cell = 2e-4;
    return cheapest_unrolling(period, microseconds_per_cell * static_cast<double>(context.problem.grid.cell_count()));
  }

  /// While the clock idles, the pressure solve still runs, and finds the same pressure again.
  void record(Program& p, const EndOfStep& end) const override {
    const int* idle = member_of(fields.clock, &Clock::idle);
    const bool solver_ends_step = !this->completes_state() && !fields.cells().is_divided();
    for (const Moment s : rk3_stages) {
      p.set_stage(stage_name(s));
      p.unless(idle, [&] {
        this->predict(p, s, this->momentum_job(s, nullptr));
        set_open_faces(p, s);
        if (bodies_) bodies_->impose_walls(p, s, velocities(s.stage()), divergence_);
        terms.fused_before_projection(p, s, velocities(s.stage()));
      });
      const Int3 tile{PartialDivergence<T>::tile_width, this->tile_height(), Dim == 3 ? job.planes : 0};
      const PartialDivergence<T> partial{
          divergence_, {fields.predicted, fields.base}, {fields.clock, s.stage() + 1}, tile};
      halos.exchange_flux(p, velocities(s.stage() + 1));
      p.unless(idle, [&] { terms.fused_redo_divergence(p, {fields.geometry, partial, divergence_}); });
      solve(p, s, partial, s.is_last_stage() && solver_ends_step ? end : EndOfStep{});
      this->complete_state(p, s, s.stage() + 1);  // while idle too, since a solve may spoil the pressure's ghosts
    }
    const auto norm = [&](MaxNorm ClockProgress::* member) { return member_of(fields.clock, member); };
    merge_max_norms(p, {norm(&Clock::max_cfl_rate), norm(&Clock::max_change), norm(&Clock::eddy_rate)});
    if (!solver_ends_step) advance_clock(p, end);
  }

  void settle(Program& program) const override {
    Base::settle(program);
    if (bodies_) terms.fused_settle(program, bodies_->hold_pressure(program, this->pressures));
  }

 private:
  /// Stored ghosts need the pressure, so the halos that hold them must wait for it.
  void solve(Program& program, Moment s, const PartialDivergence<T>& partial, const EndOfStep& end) const {
    T* const pressure = this->pressure_after(s.stage() + 1);
    if (bodies_) return bodies_->solve(program, s, velocities(s.stage()), partial, divergence_, pressure);
    const auto record = [&] { context.projection.direct().record(program, partial, pressure, end); };
    job.reads_ghosts ? record() : halos.exchange_rest(program, velocities(s.stage() + 1), record);
    exchange_fused_pressure(program, fields.geometry, pressure);
  }

  void set_open_faces(Program& program, Moment s) const {
    const Problem& problem = context.problem;
    const Boundaries<T, Dim>& boundaries = context.boundaries;
    const Shell<Dim>& shell = boundaries.shell();
    boundaries.evaluate_changing(program, s);
    if (!problem.has_open_face()) return;
    std::array<bool, Dim> has_opening{};
    int end = 0;  // of the points that may be open
    for (int part = 0; part < problem.part_count(); ++part) {
      if (!is_open(problem.part(part).kind)) continue;
      has_opening[axis_of(problem.face_of_part(part))] = true;
      end = larger(end, shell.first[problem.face_of_part(part) + 1]);
    }
    if (problem.has_face(FaceKind::pressure))
      for_each(program, "face pressures", list_of(end), boundaries.pressure_faces(s, velocities(s.stage())));
    reduce(program, "open faces", list_of(end),
           boundaries.open_faces(s, velocities(s.stage()), fields.velocity, nullptr));
    BalanceFlux<T, Dim> balance = boundaries.balance();
    if (bodies_ && bodies_->walls().balances_regions) balance.adjusted_area = 0;
    for (int axis = 0; axis < Dim; ++axis) {
      if (!has_opening[axis]) continue;
      for_each(program, "balance flux",
               list_of(shell.first[face_of(axis + 1, false)] - shell.first[face_of(axis, false)]),
               FinishOpenFaces<T, Dim>{fields.geometry, velocities(s.stage()), balance, axis, divergence_});
    }
  }

  T* divergence_ = nullptr;
  std::unique_ptr<TiledBodies<T, Dim>> bodies_;
};

struct DecideOnRate {
  const Clock* clock;
  std::array<Condition*, 2> is_wanted;

  MILLRACE_HD void operator()() const {
    for (Condition* condition : is_wanted) condition->set(clock->is_watched());
  }
};

/// The last stage's solve along the lines moves its result to the first buffer, so every step starts there.
template <class T, int Dim>
class ImplicitTileStep final : public Tiles<T, Dim> {
  using Base = Tiles<T, Dim>;
  using Base::context, Base::fields, Base::terms, Base::velocities;

 public:
  using Base::Base;

  /// Once it is known that the step will be used.
  void allocate() { spare_pressure_ = raises_in_march ? context.allocate_field() : nullptr; }

  int words_moved() const override {
    constexpr int momentum = 3 * Dim + 3;
    constexpr int diffusion = 2 * Dim;
    constexpr int divergence = Dim + 1;
    constexpr int held_pressure = raises_in_march ? 2 : 3;
    return momentum + diffusion + divergence + context.projection.direct().words_moved() + held_pressure +
           this->term_words;
  }

  void record(Program& p, const EndOfStep& end) const override {
    const ImplicitViscosity<T, Dim>& viscosity = *context.momentum.implicit();
    for (const Moment s : rk3_stages) {
      // Only this scheme's first stage can tell the rate of change, at a third of a stage's cost. So it asks first.
      const bool finds_rate = s.is_first_stage();
      const int done = s.is_last_stage() ? 0 : s.stage() + 1;
      const Components<T> written = velocities(s.stage()).result();
      const Components<T> result = velocities(done).unprojected();
      p.set_stage(stage_name(s));
      const auto is_wanted = finds_rate ? decide_on_rate(p) : std::array<Condition*, 2>{};
      viscosity.helmholtz().prepare(p, viscosity.spread(s, context.problem.viscosity));
      this->predict(p, s, job_of(s));
      viscosity.helmholtz().solve_lines(p, written[0], result[0]);
      if (finds_rate)
        if_rate_is_wanted(p, is_wanted[0], [&](Program& body) {
          for_each(body, "keep the old velocity", fields.cells(),
                   StoreCorrected<T, Dim>{fields.geometry, velocities(0), fields.predicted});
        });
      terms.fused_before_projection(p, s, velocities(done + 1));
      context.projection.direct().record(p, result);
      if (s.is_last_stage() || !raises_in_march)
        for_each(p, "raise pressure", fields.cells(),
                 RaiseHeldPressure<T, Dim>{fields.geometry, rise(s), context.projection.phi(), fields.held_pressure});
      if (finds_rate)
        if_rate_is_wanted(p, is_wanted[1], [&](Program& body) {
          for_each(body, "rate of change", fields.cells(),
                   ChangeSince<T, Dim>{fields.geometry, velocities(1), fields.predicted},
                   member_of(fields.clock, &Clock::max_change));
        });
      this->complete_state(p, s, done);
    }
    advance_clock(p, end);
  }

 private:
  /// The later stages' marches add the solve before them to the held pressure, there and back again.
  static constexpr bool raises_in_march = Dim == 3;

  HeldPressureRise<T> rise(Moment s) const {
    return {T(1 / wray::span(s.stage())), fields.viscosity, context.momentum.implicit()->spread(s, 0)};
  }

  MarchJob<T> job_of(Moment s) const {
    if (s.is_first_stage() || !raises_in_march) return this->momentum_job(s, fields.held_pressure);
    MarchJob<T> result = this->momentum_job(s, s.is_last_stage() ? spare_pressure_ : fields.held_pressure);
    result.raised_pressure = this->start_of(s.is_last_stage() ? fields.held_pressure : spare_pressure_);
    result.rise = rise(Moment::of_stage(s.stage() - 1));
    return result;
  }

  bool always_wants_rate() const { return context.plan.rules.steady > 0 || context.plan.rules.history_every == 1; }

  std::array<Condition*, 2> decide_on_rate(Program& program) const {
    if (always_wants_rate()) return {};
    const std::array conditions{context.device.template allocate<Condition>(1),
                                context.device.template allocate<Condition>(1)};
    once(program, "decide on the rate of change", DecideOnRate{fields.clock, conditions});
    return conditions;
  }

  void if_rate_is_wanted(Program& program, Condition* is_wanted,
                         const std::function<void(Program&)>& record_body) const {
    always_wants_rate() ? record_body(program) : program.run_if("the rate of change is wanted", is_wanted, record_body);
  }

  T* spare_pressure_ = nullptr;
};

/// Empty if nothing is.
template <class T, int Dim>
std::string lacked_by_implicit_step(const Context<T, Dim>& context) {
  // Its solve gives u* itself, and in single precision the rounding of the pivots would then act as a drag.
  if (sizeof(T) < 8) return "implicit diffusion in single precision";
  if (context.plan.diffusion.only_axis < 0) return "implicit diffusion along every axis";
  if (context.problem.is_periodic(Dim - 1)) return "implicit diffusion along a periodic axis";
  if (!context.momentum.implicit()->helmholtz().scans_lines()) return "implicit diffusion along so long an axis";
  if (!has_mirrored_faces(context.problem)) return "implicit diffusion with open faces, or walls whose velocity varies";
  return "";
}

}  // namespace

template <class T, int Dim>
FusedChoice make_tile_step(const Context<T, Dim>& context, const Terms<T, Dim>& terms) {
  constexpr int shortest_row = 16;
  constexpr int longest_axis = 65535;  // a grid of blocks has no more along y or z
  const Int3 cells = context.problem.grid.cells();
  if (cells[0] < shortest_row) return refuse_to_fuse("rows of under 16 cells");
  if (larger(cells[1], cells[2]) > longest_axis) return refuse_to_fuse("an axis of over 65,535 cells");
  // All ranks must decide alike, and their shares differ by a layer at most.
  const Layout& layout = context.fields.cells();
  const int most_layers = divide_up(cells[Dim - 1], context.device.rank_count());
  if (Dim * (layout.size + (most_layers - layout.layers) * layout.stride(Dim - 1)) >
      std::numeric_limits<unsigned>::max())
    return refuse_to_fuse("a velocity of over 2^32 values");

  const auto fits = [&](const Tiles<T, Dim>& step) {
    return step.shared_bytes() <= context.device.traits().shared_bytes;
  };
  if (!context.plan.has_implicit_viscosity()) {
    auto step = std::make_unique<ExplicitTileStep<T, Dim>>(context, terms);
    if (fits(*step)) {
      step->allocate();
      return {std::move(step), ""};
    }
  } else if (const std::string lacked = lacked_by_implicit_step(context); !lacked.empty()) {
    return refuse_to_fuse(lacked);
  } else if constexpr (sizeof(T) == 8) {
    if (auto step = std::make_unique<ImplicitTileStep<T, Dim>>(context, terms); fits(*step)) {
      step->allocate();
      return {std::move(step), ""};
    }
  }
  return refuse_to_fuse("so many terms in this card's shared memory");
}

template FusedChoice make_tile_step(const Context<float, 2>&, const Terms<float, 2>&);
template FusedChoice make_tile_step(const Context<float, 3>&, const Terms<float, 3>&);
template FusedChoice make_tile_step(const Context<double, 2>&, const Terms<double, 2>&);
template FusedChoice make_tile_step(const Context<double, 3>&, const Terms<double, 3>&);

}  // namespace millrace
