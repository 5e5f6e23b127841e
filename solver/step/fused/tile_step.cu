#include "kernels/tuned/march.cuh"
#include "solver/runtime/record.hpp"
#include "solver/step/fused/fused_steps.hpp"

namespace millrace {
namespace {

struct ForgetSwaps {
  Clock* clock;

  MILLRACE_HD void operator()() const { clock->swapped = 0; }
};

/// The ordinary velocity's array serves as the scheme's base between enter() and settle(), and the other two alternate.
template <class T, int Dim>
class TileStep final : public Step {
 public:
  TileStep(Device& device, const Context<T, Dim>& context) : context_(context), fields_(context.fields) {
    const Problem& problem = context.problem;
    job_.geometry = fields_.geometry;
    job_.buffers = {fields_.predicted[0], fields_.base[0]};
    job_.base = fields_.velocity[0];
    job_.pressure = context.projection.direct().pressure();
    job_.divergence = device.allocate<T>(fields_.geometry.layout.size, fields_.geometry.layout.origin);
    job_.clock = fields_.clock;
    job_.viscosity = fields_.viscosity;
    for (int face = 0; face < face_count; ++face) {
      job_.mirrors[face].sign = problem.faces[face].kind == FaceKind::wall ? -1 : 1;
      for (int c = 0; c < 3; ++c) job_.mirrors[face].offset[c] = 2 * T(problem.faces[face].velocity[c]());
    }
    for (int d = 0; d < Dim; ++d) job_.inverse_width[d] = T(1 / problem.grid.axes[d].width(0));

    // Long marches reload fewer planes at their ends; short ones fill the card.
    const Int3 cells = problem.grid.cells();
    const Int3 tiles{divide_up(cells[0], Tile::width), divide_up(cells[1], Tile::height), 1};
    const auto blocks = [&] { return tiles[0] * tiles[1] * divide_up(cells[2], job_.planes); };
    job_.planes = sizeof(T) == 8 ? 16 : 32;
    while (job_.planes > 2 && blocks() < device.traits().multiprocessors * 3 / 2) job_.planes /= 2;
    job_.prefetch_distance = 2;
    shape_ = {.grid = {tiles[0], tiles[1], divide_up(cells[2], job_.planes)},
              .block = {Tile::threads, 1, 1},
              .shared_bytes = sizeof(MarchShared<T, Dim, Tile>)};
  }

  std::string name() const override { return "tiles"; }
  bool is_fused() const override { return true; }
  int words_moved() const override {
    const int completion = context_.projection.direct().first_pass().is_in_place() ? 0 : 2;
    return 3 * Dim + 2 + completion + context_.projection.direct().words_moved();
  }

  int steps_per_pass(std::int64_t history_every) const override {
    constexpr double microseconds_per_cell = 2e-4;
    return cheapest_unrolling(history_every,
                              microseconds_per_cell * static_cast<double>(context_.problem.grid.cell_count()));
  }

  void enter(Program& program) const override {
    const Layout& layout = fields_.geometry.layout;
    for_each(program, "enter", layout.cells + along(1),
             Unproject<T, Dim>{layout, fields_.velocity, fields_.predicted, context_.projection.direct().pressure()});
    once(program, "start from the first buffer", ForgetSwaps{fields_.clock});
  }

  void record(Program& program, const EndOfStep& end_of_step) const override {
    const std::vector<Axis>& axes = context_.problem.grid.axes;
    auto kernels = stage_kernels<0>();
    if (axes[0].is_uniform() && axes[Dim - 2].is_uniform())
      kernels = axes[Dim - 1].is_uniform() ? stage_kernels<Dim>() : stage_kernels<Dim - 1>();
    for (int stage = 0; stage < wray::stages; ++stage) {
      program.set_stage(stage_name(Moment::of_stage(stage)));
      launch(program, "correct, momentum, divergence", kernels[stage], shape_, job_);
      const Int3 tile{PartialDivergence<T>::tile_width, Tile::height, Dim == 3 ? job_.planes : 0};
      context_.projection.direct().record(
          program, {job_.divergence, {fields_.predicted, fields_.base}, {fields_.clock, stage + 1}, tile},
          stage == wray::stages - 1 ? end_of_step : EndOfStep{});
    }
  }

  void settle(Program& program) const override {
    T* pressure = context_.projection.direct().pressure();
    const auto from = [&](const Components<T>& buffer) {
      return Correct<T, Dim>{fields_.geometry, buffer, fields_.velocity, pressure};
    };
    context_.boundaries.fill_pressure_ghosts(program, pressure);
    for_each(program, "correct", fields_.geometry.layout.cells,
             CorrectChosen<T, Dim>{{from(fields_.predicted), from(fields_.base)}, {fields_.clock, 0}});
    context_.boundaries.fill_velocity_ghosts(program);
  }

 private:
  using Tile = std::conditional_t<sizeof(T) == 8 && Dim == 3, MarchTile<32, 8, 1>, MarchTile<64, 8, 2>>;

  template <int UniformAxes>
  static std::array<void (*)(MarchJob<T>), wray::stages> stage_kernels() {
    return {march_kernel<T, Dim, Tile, UniformAxes, 0>, march_kernel<T, Dim, Tile, UniformAxes, 1>,
            march_kernel<T, Dim, Tile, UniformAxes, 2>};
  }

  const Context<T, Dim>& context_;
  const Fields<T>& fields_;
  MarchJob<T> job_{};
  LaunchShape shape_;
};

}  // namespace

template <class T, int Dim>
std::unique_ptr<Step> make_tile_step(const Context<T, Dim>& context) {
  constexpr int shortest_row = 16;
  constexpr int longest_axis = 65535;  // a grid of blocks has no more along y or z
  const Int3 cells = context.problem.grid.cells();
  if (context.problem.has_open_face() || cells[0] < shortest_row || larger(cells[1], cells[2]) > longest_axis)
    return nullptr;
  if (Dim * context.fields.geometry.layout.size > std::numeric_limits<unsigned>::max()) return nullptr;
  for (const Face& face : context.problem.faces) {
    if (!is_constant(face.velocity)) return nullptr;
  }
  return std::make_unique<TileStep<T, Dim>>(context.device, context);
}

template std::unique_ptr<Step> make_tile_step(const Context<float, 2>&);
template std::unique_ptr<Step> make_tile_step(const Context<float, 3>&);
template std::unique_ptr<Step> make_tile_step(const Context<double, 2>&);
template std::unique_ptr<Step> make_tile_step(const Context<double, 3>&);

}  // namespace millrace
