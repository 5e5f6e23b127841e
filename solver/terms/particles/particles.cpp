// Clouds of tracers and of inertial particles.
#include "kernels/terms/particles.hpp"

#include <bit>
#include <numeric>

#include "solver/runtime/record.hpp"
#include "solver/runtime/sort.hpp"
#include "solver/step/tables.hpp"
#include "solver/terms/particles/seed_tables.hpp"
#include "solver/terms/term.hpp"

namespace millrace {
namespace {

template <class T, int Dim>
class Particles final : public Term<T, Dim> {
 public:
  explicit Particles(Context<T, Dim>& c)
      : Term<T, Dim>(c, "particles among bodies, or with implicit diffusion"), grid_(lay_grid(c)) {
    const Plan& plan = c.plan;
    for (const Cloud& cloud : plan.problem().clouds) {
      if (!c.device.traits().real)
        seed_particles(plan, cloud, cloud.points.empty() ? 1 : cloud.count);  // for its refusals
      auto* particles = c.device.template upload_made<Particle>(
          cloud.count, 0, [&] { return seed_particles(plan, cloud, cloud.count); });
      c.state.add_numbers(cloud.state_name(), reinterpret_cast<double*>(particles), particle_size * cloud.count,
                          Missing::refuse);
      Carried& one = clouds_.emplace_back(
          Carried{&cloud,
                  {plan.order, cloud.response_time, plan.orient(cloud.gravity), cloud.sticks, !cloud.velocity},
                  particles});
      one.columns = {c.history.bind(cloud.name + ".airborne"), c.history.bind(cloud.name + ".stuck"),
                     c.history.bind(cloud.name + ".left")};
      constexpr int fewest_to_sort = 50000;
      if (c.device.rank_count() > 1) {
        one.samples = c.device.template allocate<Point>(cloud.count);
      } else if (c.device.traits().gpu && cloud.count >= fewest_to_sort) {
        std::vector<int> numbers(cloud.count);
        std::iota(numbers.begin(), numbers.end(), 0);
        one.unsorted = {c.device.template allocate<unsigned>(cloud.count), c.device.upload(numbers)};
        one.sorted = {c.device.template allocate<unsigned>(cloud.count), c.device.upload(numbers)};
      }
    }
  }

  void complete_start(Program& program) const override {
    for (const Carried& one : clouds_) fly(program, one, stored(), true);
  }

  void advance(Program& program, Moment moment) const override { carry(program, moment, stored()); }

  void measure(Program& program, const HistoryColumns& row) const override {
    for (const Carried& one : clouds_) {
      const Share share(one.cloud->count, program.device().rank(), program.device().rank_count());
      reduce(program, "count " + one.cloud->name, Block{{share.first, 0, 0}, list_of(share.count)},
             CountParticles{one.particles, row, one.columns});
    }
  }

  bool can_fuse() const override { return !this->context().plan.holds_pressure(); }
  void join_fused(FusedTerms<T>& terms, Moment /*moment*/) const override { terms.reads_velocity = true; }

  void fused_advance(Program& program, Moment moment, const FusedVelocities<T, Dim>& velocities,
                     const FusedKernel<T>& /*kernel*/) const override {
    carry(program, moment, velocities);
  }

 private:
  struct Carried {
    const Cloud* cloud;
    CloudMotion motion;
    Particle* particles;
    std::array<int, 3> columns{};
    Point* samples = nullptr;
    KeyedValues unsorted{}, sorted{};  ///< null if the cloud is never sorted
  };

  static ParticleGrid<T, Dim> lay_grid(const Context<T, Dim>& c) {
    const Plan& plan = c.plan;
    const bool is_divided = c.fields.cells().is_divided();
    const Layout whole = make_layout(c.problem.grid, sizeof(T));
    ParticleGrid<T, Dim> grid{c.fields.geometry,
                              is_divided ? make_shell<Dim>(c.device, c.problem, whole) : c.boundaries.shell(),
                              whole,
                              nullptr,
                              0,
                              {}};
    if (plan.solid != nullptr)
      grid.flags = is_divided ? c.device.upload(find_cell_flags(plan.solid->mask, plan.order, whole), whole.origin)
                              : c.fields.flags;
    for (int face = 0; face < 2 * Dim; ++face) {
      if (plan.problem().faces[face_of(plan.order[axis_of(face)], is_high(face))].kind == FaceKind::slip)
        grid.mirrors |= 1 << face;
    }
    for (int d = 0; d < Dim; ++d) grid.densities[d] = whole.cells[d] / c.problem.grid.axes[d].length();
    return grid;
  }

  StoredVelocities<T> stored() const { return {this->fields().velocity, this->fields().predicted}; }

  template <class Velocities>
  void carry(Program& program, Moment moment, const Velocities& u) const {
    for (const Carried& one : clouds_) {
      if (moment.is_first_stage() && one.cloud->release_end > 0) fly(program, one, u, true);
      if (moment.stage() != 1) continue;
      if (one.sorted.keys != nullptr) sort(program, one);
      fly(program, one, u, false);
    }
  }

  template <class Velocities>
  void fly(Program& program, const Carried& one, const Velocities& u, bool releases) const {
    const auto record = [&](FlightPart part) {
      for_each(program, (releases ? "release " : "move ") + one.cloud->name, list_of(one.cloud->count),
               Fly<T, Dim, Velocities>{grid_, u, one.motion, this->fields().clock, one.particles,
                                       releases ? nullptr : one.sorted.values, releases, part, one.samples});
    };
    if (program.device().rank_count() == 1) return record(FlightPart::whole);
    record(FlightPart::sampling);
    program.add_up("add up samples", reinterpret_cast<double*>(one.samples), std::size_t{3} * one.cloud->count);
    record(FlightPart::moving);
  }

  /// No result depends on the order.
  void sort(Program& program, const Carried& one) const {
    auto* is_due = program.device().allocate<Condition>(1);
    once(program, "decide on sorting", DecideOnSorting{this->fields().clock, is_due});
    program.run_if("a sort is due", is_due, [&](Program& body) {
      using Bricks = FindBricks<T, Dim>;
      const Int3 cells = grid_.whole.cells;
      for_each(body, "find bricks", list_of(one.cloud->count),
               Bricks{grid_, one.motion, one.particles, one.unsorted.keys});
      sort_by_key(body, one.unsorted, one.sorted, one.cloud->count,
                  static_cast<int>(std::bit_width(Bricks::key(cells, cells + Int3{-1, -1, -1}) | 15U)));
    });
  }

  ParticleGrid<T, Dim> grid_;
  std::vector<Carried> clouds_;
};

}  // namespace

template <class T, int Dim>
TermPointer<T, Dim> make_particles(Context<T, Dim>& context) {
  return context.plan.problem().clouds.empty() ? nullptr : std::make_unique<Particles<T, Dim>>(context);
}

MILLRACE_TERM(make_particles);

}  // namespace millrace
