#include "solver/flow/simulation.hpp"

#include <algorithm>

#include "solver/case/survey.hpp"
#include "solver/error.hpp"
#include "solver/flow/axis_order.hpp"

namespace millrace {
namespace {

StepRules step_rules(const Case& setup, const Solid* solid) {
  constexpr double unlimited = 1e30;  // for an inviscid fluid at rest
  const StepLimits limits = step_limits(setup, solid);
  const TimeSettings& time = setup.time;
  const double boundary_dt = limits.boundary_speed > 0 ? time.cfl / limits.boundary_speed : never;
  const double forced_dt = limits.acceleration > 0 ? std::sqrt(time.cfl / limits.acceleration) : never;
  return {.fixed_dt = time.dt,
          .cfl = time.cfl,
          .dt_limit = std::min({limits.diffusion, boundary_dt, forced_dt, unlimited}),
          .end = time.end,
          .steady = time.steady,
          .max_steps = time.max_steps,
          .history_every = setup.output.history_every};
}

/// The speed's own growth tracks a steady force. But where the pressure balances one, nothing else would limit dt, and
/// the rounding of that balance grows with its square. So a small share of a steady force counts too.
double limiting_acceleration(const Case& setup) {
  constexpr double steady_share = 1e-3;
  const Problem& problem = setup.problem;
  double acceleration = 0;
  if (!is_zero(problem.acceleration)) {
    const double share = depends_on_time(problem.acceleration) ? 1 : steady_share;
    acceleration = share * survey_field(problem, problem.acceleration, "forcing.acceleration", setup.time.end).speed;
  }
  for (int face = 0; face < 2 * problem.grid.dimensions(); ++face) {
    const Axis& axis = problem.grid.axes[axis_of(face)];
    acceleration += steady_share * std::abs(problem.faces[face].pressure) / (axis.length() * axis.smallest_width());
  }
  // Buoyancy can swing no faster than if its whole range lay across one cell.
  for (const Scalar& scalar : problem.scalars) {
    const double range = scalar.buoyancy != Point{} ? survey_range(problem, scalar, setup.time.end) : 0;
    for (int d = 0; d < problem.grid.dimensions(); ++d)
      acceleration += range * std::abs(scalar.buoyancy[d]) / problem.grid.axes[d].smallest_width();
  }
  return acceleration;
}

}  // namespace

StepLimits step_limits(const Case& setup, const Solid* solid) {
  // The scheme is stable in the rectangle that reaches this far along the negative real axis and sqrt(3) along the
  // imaginary one, so the limits of diffusion and advection can be taken apart.
  constexpr double stable_decay = 1.65;
  constexpr double bounded_share = 0.3;  // leaves advection its room within a step that makes no new extremes
  const Problem& problem = setup.problem;
  double diffusivity = problem.viscosity;
  for (const Scalar& scalar : problem.scalars)
    diffusivity = std::max(diffusivity, scalar.diffusivity / (scalar.bounded ? bounded_share : 1));
  double fastest_decay = problem.drag;
  for (const Axis& axis : problem.grid.axes) fastest_decay += 4 * diffusivity / std::pow(axis.smallest_width(), 2);
  return {fastest_decay > 0 ? stable_decay / fastest_decay : never,
          2 * norm(problem.rotation) + std::max(survey_boundaries(setup.problem, setup.time.end).speed,
                                                solid != nullptr ? solid->surface_speed : 0),
          limiting_acceleration(setup)};
}

Status status_of(const Case& setup, const ClockState& state) {
  Clock clock{};
  clock.state = state;
  clock.rules = step_rules(setup, nullptr);
  return clock.judge();
}

Simulation::Simulation(const Case& setup, std::shared_ptr<const Solid> solid, Device& device, LaunchMode mode)
    : device_(device),
      solid_(std::move(solid)),
      dimensions_(setup.problem.grid.dimensions()),
      element_bytes_(setup.precision == Precision::single_precision ? sizeof(float) : sizeof(double)),
      order_(setup.path == Path::general ? unchanged_order : choose_axis_order(setup.problem)),
      recording_(record_run(device, setup, order_, solid_.get())),
      body_record_(recording_.body_record_width) {
  if (!device.traits().real) return;
  clock_.rules = step_rules(setup, solid_.get());
  clock_.leg = {never, never, no_step};
  play(recording_.setup);
  loop_ = make_player(recording_.loop, choose_launch(mode, device.traits()).mode);
}

void Simulation::play(const Program& program) { make_host_player(program)->play(); }

void Simulation::settle_clock() {
  clock_.status = clock_.judge();
  clock_.plan();
  upload_clock();
}

void Simulation::download_state() {
  clock_ = device_.read(recording_.clock);
  if (solid_) device_.copy(body_record_.data(), recording_.body_record, body_record_.size() * sizeof(double));
}

std::vector<History> Simulation::download_rows(int count) {
  std::vector<HistoryRow> rows(count);
  device_.copy(rows.data(), recording_.rows, rows.size() * sizeof(HistoryRow));
  std::vector<History> result(count);
  for (int i = 0; i < count; ++i) static_cast<HistoryRow&>(result[i]) = rows[i];
  const auto add = [&](std::vector<double> History::* part, const double* from, int width) {
    if (width == 0) return;
    std::vector<double> values(static_cast<std::size_t>(count) * width);
    device_.copy(values.data(), from, values.size() * sizeof(double));
    for (int i = 0; i < count; ++i)
      (result[i].*part).assign(values.begin() + i * width, values.begin() + (i + 1) * width);
  };
  add(&History::bodies, recording_.body_records, recording_.body_record_width);
  add(&History::fluxes, recording_.flux_rows, recording_.flux_count);
  return result;
}

void Simulation::start() {
  clock_.plan();
  clock_.dt = std::min(clock_.dt, clock_.rules.end > 0 ? clock_.rules.end : never);
  upload_clock();
  play(recording_.start);
  download_state();
  clock_.state.speed = from_peak(clock_.speed_peak);
  clock_.state.speed_growth = from_peak(device_.read(recording_.acceleration));
  clock_.state.rate_of_change = from_peak(clock_.change_peak);
  if (!std::isfinite(clock_.state.speed + clock_.state.speed_growth + clock_.state.rate_of_change)) {
    throw InputError("an initial field or the acceleration is not finite everywhere in the domain");
  }
  settle_clock();
}

void Simulation::restore(const Snapshot& snapshot) {
  for (int d = 0; d < dimensions_; ++d) {
    device_.copy(recording_.velocity[d] - origin_bytes(), snapshot.velocity[order_[d]].origin - origin_bytes(),
                 field_bytes());
  }
  for (std::size_t i = 0; i < snapshot.scalars.size(); ++i) {
    device_.copy(recording_.scalars[i] - origin_bytes(), snapshot.scalars[i].origin - origin_bytes(), field_bytes());
  }
  if (solid_) {
    body_record_ = snapshot.body_record;
    device_.copy(recording_.pressure_field - origin_bytes(), snapshot.pressure.origin - origin_bytes(), field_bytes());
    device_.copy(recording_.body_record, body_record_.data(), body_record_.size() * sizeof(double));
  }
  clock_.state = snapshot.clock;
  settle_clock();
  play(recording_.resume);
}

std::vector<History> Simulation::advance(Leg leg) {
  const std::int64_t rows_apart = std::min<std::int64_t>(clock_.rules.history_every, 1 << 20);
  leg.pause_step = std::min(leg.pause_step, clock_.state.step + (Recording::row_capacity - 1) * rows_apart);
  leg.landing = std::min(leg.landing, clock_.rules.end);
  clock_.leg = leg;
  upload_clock();
  loop_->play();
  download_state();
  return download_rows(clock_.rows);
}

History Simulation::measure() {
  clock_.rows = 0;
  upload_clock();
  play(recording_.row);
  return download_rows(1).front();
}

Snapshot Simulation::allocate_snapshot() const {
  Snapshot snapshot;
  snapshot.memory = device_.allocate_staging(snapshot_bytes());
  HostField field{.origin = snapshot.memory.get() + origin_bytes(), .single = element_bytes_ == sizeof(float)};
  for (int d = 0; d < dimensions_; ++d) field.stride[order_[d]] = recording_.layout.stride(d);
  for (int c = 0; c < dimensions_; ++c) {
    snapshot.velocity[c] = field;
    field.origin += field_bytes();
  }
  snapshot.pressure = field;
  snapshot.solid = solid_;
  for (std::size_t i = 0; i < recording_.scalars.size(); ++i) {
    field.origin += field_bytes();
    snapshot.scalars.push_back(field);
  }
  // A resume uploads the ghosts too.
  if (solid_) std::memset(snapshot.pressure.origin - origin_bytes(), 0, field_bytes());
  return snapshot;
}

void Simulation::capture(Snapshot& snapshot) {
  play(recording_.pressure);
  const auto download = [&](const HostField& to, const std::byte* from) {
    device_.copy(to.origin - origin_bytes(), from - origin_bytes(), field_bytes());
  };
  for (int d = 0; d < dimensions_; ++d) download(snapshot.velocity[order_[d]], recording_.velocity[d]);
  download(snapshot.pressure, recording_.pressure_field);
  for (std::size_t i = 0; i < snapshot.scalars.size(); ++i) download(snapshot.scalars[i], recording_.scalars[i]);
  snapshot.clock = clock_.state;
  snapshot.body_record = body_record_;
}

}  // namespace millrace
