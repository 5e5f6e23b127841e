#include "solver/step/simulation.hpp"

#include <algorithm>

#include "solver/error.hpp"
#include "solver/step/axis_order.hpp"
#include "solver/step/lists.hpp"

namespace millrace {

Status status_of(const Case& setup, const ClockState& state) {
  Clock clock{};
  clock.state = state;
  clock.rules = step_rules(setup, nullptr);
  return clock.judge();
}

Simulation::Simulation(const Case& setup, std::shared_ptr<const BodyGeometry> solid, Device& device, LaunchMode mode)
    : device_(device),
      solid_(std::move(solid)),
      grid_(setup.problem.grid),
      dimensions_(setup.problem.grid.dimensions()),
      element_bytes_(setup.precision == Precision::single_precision ? sizeof(float) : sizeof(double)),
      averages_(setup.output.averages),
      order_(choose_axis_order(setup)),
      recording_(record_run(device, setup, order_, solid_.get())),
      body_record_(recording_.body_record_width) {
  if (!device.traits().real) return;
  clock_.rules = step_rules(setup, solid_.get());
  clock_.launch = {never, never, no_step};
  play(recording_.setup);
  require_passable_bulk_axes();
  loop_ = make_player(recording_.loop, choose_launch(mode, device.traits()).mode);
}

void Simulation::play(const Program& program) { make_host_player(program)->play(); }

void Simulation::require_passable_bulk_axes() {
  constexpr double least_response = 1e-4;
  const MeanPressureGradient gradient = device_.read(recording_.gradient);
  for (int d = 0; d < dimensions_; ++d) {
    if (gradient.response[d][d] > least_response) continue;
    throw InputError(std::string("forcing.bulk_velocity: the bodies let no fluid through along ") +
                     axis_names.at(order_[d]));
  }
}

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
    if (part == &History::probes) device_.ranks().sum(values);  // each rank has the terms of its own cells
    for (int i = 0; i < count; ++i)
      (result[i].*part).assign(values.begin() + i * width, values.begin() + (i + 1) * width);
  };
  add(&History::bodies, recording_.body_records, recording_.body_record_width);
  add(&History::probes, recording_.probe_columns.rows, recording_.probe_columns.width);
  add(&History::stresses, recording_.stress_columns.rows, recording_.stress_columns.width);
  add(&History::fluxes, recording_.flux_rows, recording_.flux_count);
  return result;
}

void Simulation::start(const Snapshot* stored) {
  if (stored != nullptr) upload_fields(*stored);
  clock_.plan();
  clock_.dt = std::min(clock_.dt, clock_.rules.end > 0 ? clock_.rules.end : never);
  upload_clock();
  play(recording_.start);
  download_state();
  clock_.state.cfl_rate = from_max_norm(clock_.max_cfl_rate);
  clock_.state.cfl_rate_growth = from_max_norm(device_.read(recording_.acceleration));
  clock_.state.rate_of_change = from_max_norm(clock_.max_change);
  if (!std::isfinite(clock_.state.cfl_rate + clock_.state.cfl_rate_growth + clock_.state.rate_of_change)) {
    throw InputError("an initial field or the acceleration is not finite everywhere in the domain");
  }
  settle_clock();
}

void Simulation::upload_fields(const Snapshot& snapshot) {
  for (int d = 0; d < dimensions_; ++d) {
    device_.copy(recording_.velocity[d] - origin_bytes(), snapshot.velocity[order_[d]].origin - origin_bytes(),
                 field_bytes());
  }
  for (std::size_t i = 0; i < snapshot.scalars.size(); ++i) {
    device_.copy(recording_.scalars[i] - origin_bytes(), snapshot.scalars[i].origin - origin_bytes(), field_bytes());
  }
}

void Simulation::restore(const Snapshot& snapshot) {
  upload_fields(snapshot);
  if (recording_.holds_second_pressure)
    device_.copy(recording_.held_pressure - origin_bytes(), snapshot.held_pressure.origin - origin_bytes(),
                 field_bytes());
  MeanPressureGradient gradient = device_.read(recording_.gradient);
  for (int d = 0; d < 3; ++d) gradient.acceleration[d] = snapshot.gradient[order_[d]];
  device_.copy(recording_.gradient, &gradient, sizeof gradient);
  if (!snapshot.averages.empty()) device_.copy(recording_.averages, snapshot.averages.data(), average_bytes());
  if (solid_) {
    body_record_ = snapshot.body_record;
    device_.copy(recording_.pressure_field - origin_bytes(), snapshot.pressure.origin - origin_bytes(), field_bytes());
    device_.copy(recording_.body_record, body_record_.data(), body_record_.size() * sizeof(double));
  }
  clock_.state = snapshot.clock;
  settle_clock();
  play(recording_.resume);
  download_state();
  settle_clock();
}

std::vector<History> Simulation::advance(LaunchLimits launch) {
  const std::int64_t rows_apart = std::min<std::int64_t>(clock_.rules.history_every, 1 << 20);
  launch.pause_step = std::min(launch.pause_step, clock_.state.step + (Recording::row_capacity - 1) * rows_apart);
  launch.target_time = std::min(launch.target_time, clock_.rules.end);
  clock_.launch = launch;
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
  snapshot.own = Renumbering{order_, recording_.layout}.own(dimensions_);
  if (averages_) snapshot.average_block = averages_->summed(snapshot.own, dimensions_);
  for (std::size_t i = 0; i < recording_.scalars.size(); ++i) {
    field.origin += field_bytes();
    snapshot.scalars.push_back(field);
  }
  field.origin += field_bytes();
  if (recording_.holds_second_pressure) snapshot.held_pressure = field;
  if (device_.traits().gpu) std::memset(snapshot.memory.get(), 0, snapshot_bytes());  // an upload takes the ghosts too
  return snapshot;
}

/// Two cells to either side, and their neighbours for the gradients.
void Simulation::download_layers(const HostField& to, const std::byte* from, const Slice& slice) {
  const Layout& layout = recording_.layout;
  const int axis = static_cast<int>(std::ranges::find(order_, slice.axis) - order_.begin());
  const int cell = grid_.axes[slice.axis].cell_at(slice.position);
  const int first = std::max(cell - 2, -1);
  const int layers = std::min(cell + 2, layout.cells[axis]) - first + 1;
  Int3 corner{-1, -1, dimensions_ == 3 ? -1 : 0};
  corner[axis] = first;
  std::size_t runs = 1;
  for (int d = axis + 1; d < dimensions_; ++d) runs *= layout.cells[d] + 2;
  const Offset start = layout(corner) * static_cast<Offset>(element_bytes_);
  device_.copy_runs(to.origin + start, from + start, layers * layout.stride(axis) * element_bytes_,
                    layout.stride(std::min(axis + 1, 2)) * element_bytes_, runs);
}

void Simulation::capture(Snapshot& snapshot, const Capture& what) {
  play(recording_.pressure);
  const auto download = [&](const HostField& to, const std::byte* from) {
    if (what.slices.empty() || recording_.layout.is_divided())
      return device_.copy(to.origin - origin_bytes(), from - origin_bytes(), field_bytes());
    for (const Slice& slice : what.slices) download_layers(to, from, slice);
  };
  for (int d = 0; d < dimensions_; ++d) download(snapshot.velocity[order_[d]], recording_.velocity[d]);
  download(snapshot.pressure, recording_.pressure_field);
  for (std::size_t i = 0; i < snapshot.scalars.size(); ++i) download(snapshot.scalars[i], recording_.scalars[i]);
  if (recording_.holds_second_pressure) download(snapshot.held_pressure, recording_.held_pressure);
  snapshot.mean_pressure = device_.read(recording_.mean_pressure);
  const MeanPressureGradient gradient = device_.read(recording_.gradient);
  for (int d = 0; d < 3; ++d) snapshot.gradient[order_[d]] = gradient.acceleration[d];
  snapshot.hold_averages(what.with_averages && averages_
                             ? average_record::arrays(dimensions_, static_cast<int>(snapshot.scalars.size()))
                             : 0);
  if (!snapshot.averages.empty()) device_.copy(snapshot.averages.data(), recording_.averages, average_bytes());
  snapshot.clock = clock_.state;
  snapshot.body_record = body_record_;
}

}  // namespace millrace
