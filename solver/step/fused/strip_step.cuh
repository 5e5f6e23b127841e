// The fused step of small 2D grids. Each precision is compiled on its own.
#pragma once

#include <algorithm>

#include "kernels/tuned/strips.cuh"
#include "solver/linear/poisson/transform_tables.cuh"
#include "solver/runtime/record.hpp"
#include "solver/step/fused/fused_steps.hpp"
#include "solver/step/fused/strip_buffers.cuh"

namespace millrace {

/// The kernel that suits a case's rows.
template <class T>
class StripKernel {
 public:
  StripKernel(const Context<T, 2>& context, StripTerms wanted)
      : terms(wanted), columns_(context.fields.cells().cells[0]) {
    // Dipoles need the first solve's phi in the cells.
    const bool transforms =
        context.projection.direct().first_pass().is_transform() && context.projection.direct_solves() == 1;
    if (terms == StripTerms::none) choose<StripTerms::none>(transforms);
    if (terms == StripTerms::steady) choose<StripTerms::steady>(transforms);
    if (terms == StripTerms::any) choose<StripTerms::any>(transforms);
    if (terms == StripTerms::bodies) choose<StripTerms::bodies>(transforms);
    shape.grid[0] = divide_up(context.fields.cells().cells[1], rows_);
    shape.block[0] = divide_up(columns_, warp_size) * warp_size;
  }

  StripTerms terms;
  void (*function)(StripJob<T>) = nullptr;
  int length = without_transforms;
  LaunchShape shape;

 private:
  template <StripTerms Kind>
  void choose(bool transforms) {
    if (transforms && columns_ == 512) return take<512, 4, Kind>();
    if (columns_ > longest_narrow_strip)
      return transforms ? take<any_length, 4, Kind>() : take<without_transforms, 4, Kind>();
    if (!transforms) return take<without_transforms, 2, Kind>();
    if (columns_ == 32) return take<32, 2, Kind>();
    if (columns_ == 64) return take<64, 2, Kind>();
    if (columns_ == 128) return take<128, 2, Kind>();
    columns_ == 256 ? take<256, 2, Kind>() : take<any_length, 2, Kind>();
  }

  template <int N, int Rows, StripTerms Kind>
  void take() {
    function = strip_kernel<T, N, Rows, Kind>;
    length = N;
    rows_ = Rows;
    shape.shared_bytes = sizeof(StripShared<T, N, Rows, Kind>);
    if constexpr (N == any_length)
      shape.shared_bytes += MixedRadixTables<T>{columns_, true}.shared_bytes(StripTransforms<T, N, Rows>::pitch);
  }

  int columns_;
  int rows_ = 2;
};

/// Gives each face its own entry, so that a strip finds it where it finds the velocity.
template <class T>
struct SpreadForce {
  static constexpr bool gpu_only = true;

  Layout layout;
  std::array<ProductField<T>, 3> factored;
  Components<T> force;

  MILLRACE_HD void operator()(Int3 at) const {
    for_axes<2>([&](int c) { force[c][layout(at)] = factored[c].template value<2>(at); });
  }
};

/// Each stage has a buffer of its own, and no solve overwrites its right-hand side. So an idle step, whose strips
/// store nothing, only finds the same pressure again.
template <class T>
class StripStep final : public Step {
 public:
  StripStep(const Context<T, 2>& c, const Terms<T, 2>& terms, const StripKernel<T>& kernel)
      : context_(c),
        terms_(terms),
        solver_(c.projection.direct()),
        kernel_(kernel),
        transforms_(kernel.length != without_transforms),
        inputs_{c.fields.predicted, allocate_vector<T>(c.device, c.fields.cells(), 2),
                allocate_vector<T>(c.device, c.fields.cells(), 2)},
        modes_(solver_.first_pass().is_in_place() ? nullptr : c.allocate_field()),
        job_{c.fields.geometry, c.boundaries.shell(), c.boundaries.prescribed(), c.fields.base} {
    job_.pressure = solver_.pressure();
    job_.divergence = c.allocate_field();
    job_.clock = c.fields.clock;
    job_.viscosity = c.fields.viscosity;
    job_.inverse_length = T(1 / c.problem.grid.axes[0].length());
    job_.gradient = c.fields.gradient;
    if (transforms_ && terms.join_fused(rk3_stages[0]).reads_velocity) job_.cell_pressure = c.allocate_field();
    settled_phi_ = job_.cell_pressure;
    const bool rows_read_phi = c.problem.has_open_face() || c.plan.setup.output.monitors_pressure();
    if (transforms_ && settled_phi_ == nullptr && rows_read_phi && c.plan.solid == nullptr)
      settled_phi_ = c.allocate_field();
    if (has_steady_force()) job_.steady_force = allocate_vector<T>(c.device, c.fields.cells(), 2);
    if (kernel.terms == StripTerms::bodies) bodies_.emplace(c, *terms.join_fused(rk3_stages[0]).walls);
    const int columns = c.fields.cells().cells[0];
    if (kernel.length == any_length) {
      job_.mixed_tables = upload_mixed_radix_tables<T>(c.device, columns, !c.problem.is_periodic(0));
    } else if (transforms_) {
      job_.tables = upload_transform_tables<T>(c.device, columns, !c.problem.is_periodic(0));
    }
  }

  std::string name() const override { return "strips"; }
  bool is_fused() const override { return true; }
  bool spares_velocity() const override { return true; }
  const void* own_phi() const override { return settled_phi_; }
  int words_moved() const override {
    const int solve = solver_.lines().words_moved() + (transforms_ ? 0 : 4);
    return 8 + context_.projection.direct_solves() * solve + (bodies_ ? StripBuffers<T>::words_moved : 0) +
           terms_.join_fused(rk3_stages[0]).words_moved;
  }

  int steps_per_pass(std::int64_t period) const override {
    constexpr double typical_microseconds = 15;
    return cheapest_unrolling(period, typical_microseconds);
  }

  void enter(Program& program) const override {
    const Fields<T>& f = context_.fields;
    for_each(program, "enter", f.cells().cells + along(1),
             Unproject<T, 2>{f.cells(), f.velocity, inputs_[0], solver_.pressure()});
    if (const FusedForces<T> forces = terms_.join_fused(rk3_stages[0]).forces;
        has_steady_force() && forces.is_prescribed)
      for_each(program, "spread the force", f.cells(), SpreadForce<T>{f.cells(), forces.prescribed, job_.steady_force});
    if (bodies_) bodies_->enter(program);
    if (context_.problem.holds_bulk_velocity()) once(program, "forget the shift", ResetFusedState{f.clock, f.gradient});
  }

  void record(Program& p, const EndOfStep& end) const override {
    const Fields<T>& f = context_.fields;
    for (const Moment s : rk3_stages) {
      const FusedVelocities<T, 2> u{{inputs_[s.stage()], inputs_[(s.stage() + 1) % wray::stages]},
                                    {nullptr, 0},
                                    transforms_ ? job_.cell_pressure : solver_.pressure(),
                                    f.gradient == nullptr ? nullptr : f.gradient->shift.data()};
      p.set_stage(stage_name(s));
      p.unless(member_of(f.clock, &Clock::idle), [&] {
        terms_.fused_add_forces(p, s, u);
        record_strips(
            p,
            transforms_ ? "transform back, correct, momentum, divergence, transform" : "correct, momentum, divergence",
            s.stage(), u.result(), terms_.join_fused(s).forces);
        terms_.fused_advance(p, s, u, {transforms_});
        terms_.fused_before_projection(p, s, u);
      });
      if (context_.projection.direct_solves() == 2) {
        solve(p, {});
        p.unless(member_of(f.clock, &Clock::idle),
                 [&] { context_.projection.surface()->add_dipoles(p, solver_.pressure(), {}, job_.divergence); });
      }
      solve(p, s.is_last_stage() ? end : EndOfStep{});
    }
  }

  void settle(Program& program) const override {
    record_strips(program, "correct", StripJob<T>::settle, context_.fields.velocity, {});
    if (!bodies_) return;
    context_.boundaries.fill_velocity_ghosts(program);  // which the walls' dissipation reads
    terms_.fused_settle(program, bodies_->step_pressure());
  }

 private:
  bool has_steady_force() const { return kernel_.terms == StripTerms::steady || kernel_.terms == StripTerms::bodies; }

  void record_strips(Program& program, const char* name, int stage, const Components<T>& out,
                     const FusedForces<T>& forces) const {
    StripJob<T> job = job_;
    job.in = inputs_[stage % wray::stages];
    job.out = out;
    job.stage = stage;
    job.forces = forces;
    if (stage == StripJob<T>::settle) job.cell_pressure = settled_phi_;
    if (bodies_) bodies_->complete(job);
    launch(program, name, kernel_.function, kernel_.shape, job);
  }

  void solve(Program& program, const EndOfStep& end) const {
    if (transforms_) return solver_.lines().record(program, job_.divergence, solver_.pressure(), end);
    const Pass<T>& pass = solver_.first_pass();
    const Layout& layout = context_.fields.cells();
    T* const modes = pass.is_in_place() ? solver_.pressure() : modes_;
    if (pass.is_in_place()) for_each(program, "copy divergence", layout, CopyField<T>{layout, job_.divergence, modes});
    pass.record(program, Direction::forward, pass.is_in_place() ? modes : job_.divergence, modes);
    solver_.lines().record(program, modes, modes, end);
    pass.record(program, Direction::backward, modes, solver_.pressure());
  }

  const Context<T, 2>& context_;
  const Terms<T, 2>& terms_;
  const DirectSolver<T, 2>& solver_;
  StripKernel<T> kernel_;
  bool transforms_;
  std::array<Components<T>, wray::stages> inputs_;
  T* modes_;
  T* settled_phi_ = nullptr;
  StripJob<T> job_;
  std::optional<StripBuffers<T>> bodies_;
};

inline bool has_strip_faces(const Problem& problem) {
  const auto kinds = problem.face_kinds();
  const auto count = [&](FaceKind kind) { return std::count(kinds.begin(), kinds.end(), kind); };
  return !is_open(kinds[face_of(0, false)]) && !is_open(kinds[face_of(0, true)]) && count(FaceKind::pressure) == 0 &&
         count(FaceKind::outflow) <= 1 && count(FaceKind::inflow) <= count(FaceKind::outflow) &&
         problem.patches.empty() && !problem.has_changing_face();
}

template <class T>
std::unique_ptr<Step> make_strip_step(const Context<T, 2>& context, const Terms<T, 2>& terms) {
  constexpr int most_rows = 2048;
  const Problem& problem = context.problem;
  const DirectSolver<T, 2>& solver = context.projection.direct();
  const Int3 cells = problem.grid.cells();
  const bool pairs_shift = solver.first_pass().is_transform() && problem.is_periodic(1) && cells[1] % 2 != 0;
  const bool fits = cells[0] <= longest_strip && cells[1] >= (cells[0] > longest_narrow_strip ? 8 : 4) &&
                    cells[1] <= most_rows && solver.lines().scans();
  if (!fits || pairs_shift || !has_strip_faces(problem) || problem.turbulence.is_modelled() ||
      problem.has_stored_force() || problem.has_zone_forces() || problem.has_motion() ||
      context.plan.has_implicit_viscosity())
    return nullptr;
  const FusedTerms<T> joined = terms.join_fused(rk3_stages[0]);
  const bool is_steady = !joined.forces.changes && !joined.forces.rotates;
  StripTerms kind = terms.empty() ? StripTerms::none : StripTerms::any;
  if (std::distance(terms.begin(), terms.end()) == 1 && joined.forces.is_prescribed && is_steady)
    kind = StripTerms::steady;
  if (joined.walls != nullptr) {
    if (!is_steady || joined.walls->balances_regions) return nullptr;
    kind = StripTerms::bodies;
  }
  const StripKernel<T> kernel(context, kind);
  if (kernel.shape.shared_bytes > context.device.traits().shared_bytes) return nullptr;
  return std::make_unique<StripStep<T>>(context, terms, kernel);
}

}  // namespace millrace
