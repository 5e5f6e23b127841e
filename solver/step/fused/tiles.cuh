// What the two steps on tiles share: their buffers, their marching kernels, and the way in and out.
//
// The ordinary velocity's array keeps the scheme's base between enter() and settle(), and the other two vectors take
// turns to hold the unprojected velocity.
#pragma once

#include "kernels/step/fused_faces.hpp"
#include "kernels/terms/les.hpp"
#include "solver/runtime/record.hpp"
#include "solver/step/fused/fused_halos.cuh"
#include "solver/step/fused/fused_steps.hpp"
#include "solver/step/fused/march_choice.cuh"

namespace millrace {

/// Whether the marching kernel can make the ghosts itself.
inline bool has_mirrored_faces(const Problem& problem) {
  return !problem.has_open_face() && problem.patches.empty() &&
         std::ranges::all_of(problem.faces, [](const Face& face) { return is_constant(face.velocity); });
}

template <class T, int Dim>
class Tiles : public Step {
 public:
  Tiles(const Context<T, Dim>& c, const Terms<T, Dim>& case_terms)
      : context(c), fields(c.fields), terms(case_terms), halos(c.device, c.fields.geometry) {
    const Problem& problem = c.problem;
    const FusedTerms<T> joined = terms.join_fused(rk3_stages[0]);
    has_subgrid_ = joined.subgrid.kind != SubgridKind::none;
    fills_eddy_ghosts_ = joined.reads_velocity;
    term_words = joined.words_moved;
    while (uniform_axes_ < Dim && problem.grid.axes[uniform_axes_].is_uniform()) ++uniform_axes_;

    job.geometry = fields.geometry;
    job.buffers = {start_of(fields.predicted[0]), start_of(fields.base[0])};
    job.base = start_of(fields.velocity[0]);
    pressures = {c.projection.phi(), c.projection.phi()};
    job.clock = fields.clock;
    job.viscosity = fields.viscosity;
    job.follows_swaps = !c.plan.has_implicit_viscosity();
    job.reads_ghosts = !has_mirrored_faces(problem) || c.plan.solid != nullptr;
    job.gradient = fields.gradient;
    for (int face = 0; face < face_count; ++face) {
      job.closed_faces |= problem.is_periodic(axis_of(face)) ? 0 : 1 << face;
      job.mirrors[face].sign = problem.faces[face].kind == FaceKind::wall ? -1 : 1;
      for (int d = 0; d < 3; ++d) job.mirrors[face].offset[d] = 2 * T(problem.faces[face].velocity[d]());
    }
    for (int d = 0; d < Dim; ++d) {
      const int n = problem.grid.axes[d].cells();
      const AxisEnds at_faces = job.reads_ghosts ? AxisEnds{-1, 0, n} : AxisEnds{0, 0, n - 1};
      const AxisEnds at_images = fields.geometry.axes[d].wraps ? AxisEnds{n - 1, n, n - 1} : AxisEnds{-1, 0, n + 1};
      job.ends[d] = problem.is_periodic(d) ? at_images : at_faces;
      job.inverse_width[d] = T(1 / problem.grid.axes[d].width(0));
    }

    job.planes = choose_planes();
    const int wave = resident_march_blocks(momentum_kind(), Dim) * c.device.traits().multiprocessors;
    job.prefetch_distance = Dim == 3 ? 2 : divide_up(wave, shape(momentum_kind(), job).grid[0]);
  }

  std::string name() const override { return "tiles"; }
  bool is_fused() const override { return true; }

  /// That its largest kernel needs.
  int shared_bytes() const {
    return shape(momentum_kind(), momentum_job(rk3_stages[1], fields.held_pressure)).shared_bytes;
  }

  void enter(Program& program) const override {
    const Layout& layout = fields.cells();
    for_each(program, "enter", Block{layout.own().first, layout.own().extent + along(1)},
             Unproject<T, Dim>{layout, fields.velocity, fields.predicted, context.projection.phi()});
    once(program, "start from the first buffer", ResetFusedState{fields.clock, fields.gradient});
    halos.exchange_all(program, velocities(0), pressure_after(0));
    complete_state(program, Moment::present(), 0);
    if (has_subgrid_) merge_max_norms(program, {member_of(fields.clock, &Clock::eddy_rate), nullptr, nullptr});
  }

  void settle(Program& program) const override {
    store_velocity(program);
    if (!has_subgrid_ || fills_eddy_ghosts_) return;
    fill_eddy_ghosts(program);
    exchange_halos(program, fields.geometry, fields.eddy_viscosity);
  }

 protected:
  template <class Value>
  Value* start_of(Value* array) const {
    return element_of(array, -fields.cells().origin);
  }

  // These two: once that many stages of the step are done.
  T* pressure_after(int stages_done) const { return pressures[stages_done == 2 ? 1 : 0]; }
  FusedVelocities<T, Dim> velocities(int stages_done) const {
    return {{fields.predicted, fields.base},
            {job.follows_swaps ? fields.clock : nullptr, stages_done},
            pressure_after(stages_done),
            fields.gradient == nullptr ? nullptr : fields.gradient->shift.data()};
  }

  /// The momentum equation with its forces, and then the terms' own state.
  void predict(Program& program, Moment s, const MarchJob<T>& momentum) const {
    if (s.is_first_stage() && context.problem.has_stored_force()) {
      store_velocity(program);
      terms.begin_step(program);
    }
    terms.fused_add_forces(program, s, velocities(s.stage()));
    march(program, job.follows_swaps ? "correct, momentum, divergence" : "correct, momentum", momentum_kind(),
          momentum);
    const auto march_scalar = [&](const std::string& name, const FusedScalar<T>& scalar) {
      MarchJob<T> own = job;
      own.stage = s.stage();
      if (has_subgrid_) add_field(own, fields.eddy_viscosity);
      add_scalar(own, scalar);
      march(program, "correct, " + name, MarchKind::scalar, own);
    };
    terms.fused_advance(program, s, velocities(s.stage()),
                        {false, carries_scalar(momentum_kind()), march_scalar,
                         s.stage() == 1 ? nullptr : pressures[s.is_first_stage() ? 1 : 0]});
  }

  /// `held_pressure` is null unless the viscosity is implicit.
  MarchJob<T> momentum_job(Moment s, const T* held_pressure) const {
    MarchJob<T> result = job;
    result.stage = s.stage();
    result.weights = wray::Weights<T>::of(s.stage());
    result.terms = terms.join_fused(s);
    const FusedForces<T>& forces = result.terms.forces;
    if (has_subgrid_) add_field(result, fields.eddy_viscosity);
    if (context.plan.has_implicit_viscosity()) add_field(result, held_pressure);
    for (int i = 0; i < forces.buoyant_count; ++i) add_field(result, forces.buoyancy[i].scalar);
    for (int c = 0; c < 3; ++c) result.force_tables[c] = c < Dim ? add_table(result, forces.prescribed[c]) : -1;
    result.stored_table = context.problem.has_stored_force() ? result.table_count : -1;
    for (int c = 0; c < Dim && result.stored_table >= 0; ++c) add_table(result, as_table(fields.stored_force[c]));
    if (result.terms.scalar.is_wanted && carries_scalar(momentum_kind())) add_scalar(result, result.terms.scalar);
    return result;
  }

  int tile_height() const {
    return is_heavy(momentum_kind()) ? MarchTileFor<T, Dim, MarchKind::subgrid>::height
                                     : MarchTileFor<T, Dim, MarchKind::plain>::height;
  }

  /// Whether complete_state() records anything.
  bool completes_state() const { return job.reads_ghosts || has_subgrid_; }

  /// Finds the ghosts and the eddy viscosity of a velocity whose pressure is known.
  void complete_state(Program& program, Moment moment, int stages_done) const {
    const Shell<Dim>& shell = context.boundaries.shell();
    context.boundaries.measure_backflow(velocities(stages_done), [&](int points, const auto& functor) {
      reduce(program, "backflow", list_of(points), functor);
    });
    if (job.reads_ghosts)
      for_each(program, "ghosts", list_of(shell.size()),
               FillFusedGhosts<T, Dim>{fields.geometry,
                                       velocities(stages_done),
                                       context.boundaries.velocity_ghosts(),
                                       {shell, fields.cells(), pressure_after(stages_done)}});
    if (job.reads_ghosts) halos.exchange_all(program, velocities(stages_done), pressure_after(stages_done));
    if (!has_subgrid_) return;
    MarchJob<T> viscosity = job;
    viscosity.stage = stages_done;
    viscosity.runs_while_idle = !moment.is_stage();
    viscosity.terms.subgrid = terms.join_fused(moment).subgrid;
    viscosity.terms.subgrid.viscosity = start_of(viscosity.terms.subgrid.viscosity);
    if (context.plan.solid != nullptr) viscosity.terms.subgrid.flags = start_of(viscosity.terms.subgrid.flags);
    march(program, "correct, eddy viscosity", MarchKind::eddy_viscosity, viscosity);
    if (fills_eddy_ghosts_) fill_eddy_ghosts(program);
    exchange_halos(program, fields.geometry, fields.eddy_viscosity);
  }

  const Context<T, Dim>& context;
  const Fields<T>& fields;
  const Terms<T, Dim>& terms;
  FusedHalos<T, Dim> halos;
  MarchJob<T> job{};
  std::array<T*, 2> pressures;  ///< the same, unless the second stage's must outlast the third's solve
  int term_words;

 private:
  /// Between steps, when the base is not needed.
  void store_velocity(Program& program) const {
    for_each(program, "correct", fields.cells(),
             StoreCorrected<T, Dim>{fields.geometry, velocities(0), fields.velocity});
    context.boundaries.fill_velocity_ghosts(program);
  }

  ProductField<T> as_table(T* field) const {
    const Layout& layout = fields.cells();
    return {nullptr, field, {1, static_cast<int>(layout.row), Dim == 3 ? static_cast<int>(layout.plane) : 0}};
  }

  // These two return the place in the job.
  int add_field(MarchJob<T>& to, const T* field) const {
    const auto end = to.fields.begin() + to.field_count;
    const auto found = field == nullptr ? end : std::find(to.fields.begin(), end, start_of(field));
    if (found == end) to.fields.at(to.field_count++) = start_of(field);
    return static_cast<int>(found - to.fields.begin());
  }

  int add_table(MarchJob<T>& to, ProductField<T> field) const {
    if (!field.has_table()) return -1;
    field.table = element_of(field.table, Offset{field.strides[2]} * fields.cells().first_layer);
    to.tables.at(to.table_count) = field;
    return to.table_count++;
  }

  void add_scalar(MarchJob<T>& to, FusedScalar<T> scalar) const {
    to.scalar_field = add_field(to, scalar.values);
    to.source_table = add_table(to, scalar.source);
    to.carried_table = to.stage == 0 ? -1 : add_table(to, as_table(scalar.carried));
    scalar.result = start_of(scalar.result);
    scalar.carried = start_of(scalar.carried);
    to.terms.scalar = scalar;
  }

  template <class Tile>
  LaunchShape shape_of(MarchKind kind, const MarchJob<T>& march_job) const {
    const Int3 cells = fields.cells().own().extent;
    const int for_terms = kind == MarchKind::plain ? 0 : MarchTermsShared<T, Dim, Tile>::bytes(march_job);
    return {{divide_up(cells[0], Tile::width), divide_up(cells[1], Tile::height), divide_up(cells[2], job.planes)},
            {Tile::threads, 1, 1},
            static_cast<int>(sizeof(MarchShared<T, Dim, Tile>)) + for_terms};
  }

  LaunchShape shape(MarchKind kind, const MarchJob<T>& march_job) const {
    return is_heavy(kind) ? shape_of<MarchTileFor<T, Dim, MarchKind::subgrid>>(kind, march_job)
                          : shape_of<MarchTileFor<T, Dim, MarchKind::plain>>(kind, march_job);
  }

  /// Blocks run in waves, and each spends about three turns on its ends. Where memory is the limit, marches of over
  /// 16 planes of doubles drift so far apart that their neighbours' halos leave the cache.
  int choose_planes() const {
    constexpr int turns_at_ends = 3;
    const int slots = resident_march_blocks(momentum_kind(), Dim) * context.device.traits().multiprocessors;
    const Int3 cells = fields.cells().own().extent;
    const int tiles =
        divide_up(cells[0], MarchTileFor<T, Dim, MarchKind::plain>::width) * divide_up(cells[1], tile_height());
    const auto turns = [&](int planes) {
      return divide_up<Offset>(Offset{tiles} * divide_up(cells[2], planes), slots) * (planes + turns_at_ends);
    };
    int best = sizeof(T) == 8 && !is_heavy(momentum_kind()) ? 16 : 32;
    for (int planes = best - 1; planes >= 2; --planes) best = 100 * turns(planes) < 97 * turns(best) ? planes : best;
    return best;
  }

  MarchKind momentum_kind() const {
    if (context.plan.has_implicit_viscosity()) return has_subgrid_ ? MarchKind::implicit_subgrid : MarchKind::implicit;
    if (has_subgrid_) return MarchKind::subgrid;
    return terms.empty() && !job.reads_ghosts ? MarchKind::plain : MarchKind::forced;
  }

  void march(Program& program, const std::string& name, MarchKind kind, MarchJob<T> march_job) const {
    march_job.pressure = start_of(pressure_after(march_job.stage));
    launch(program, name, march_kernel_for<T, Dim>(kind, uniform_axes_, march_job.stage), shape(kind, march_job),
           march_job);
  }

  void fill_eddy_ghosts(Program& program) const {
    const Shell<Dim>& shell = context.boundaries.shell();
    for_each(program, "eddy ghosts", list_of(shell.size()),
             FillEddyGhosts<T, Dim>{shell, fields.cells(), fields.eddy_viscosity});
  }

  bool has_subgrid_;
  bool fills_eddy_ghosts_;  ///< in every stage
  int uniform_axes_ = 0;
};

}  // namespace millrace
