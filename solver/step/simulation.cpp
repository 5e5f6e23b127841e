#include "solver/step/simulation.hpp"

#include <algorithm>

#include "solver/error.hpp"
#include "solver/step/lists.hpp"
#include "solver/step/timetable.hpp"

namespace millrace {

Simulation::Simulation(Plan plan, Device& device, LaunchMode mode)
    : device_(device),
      plan_(std::move(plan)),
      dimensions_(plan_.problem().grid.dimensions()),
      element_bytes_(plan_.setup.precision == Precision::single_precision ? sizeof(float) : sizeof(double)),
      recording_(device, plan_) {
  if (plan_.rules.fixed_dt == 0) timetable_ = make_timetable(plan_.changes, plan_.rules.end);
  if (!timetable_.empty()) device_timetable_ = device.upload(timetable_);
  if (!device.traits().real) return;
  clock_.rules = plan_.rules;
  clock_.launch = {never, never, no_step};
  play(recording_.prepare);
  require_passable_bulk_axes();
  mode_ = choose_launch(mode, device.traits()).mode;
  loop_ = make_player(recording_.loop, mode_);
}

void Simulation::record(const std::function<void(const Steering&)>& ask) {
  ask(*recording_.model);
  recording_.inputs.reload();  // it may have uploaded expressions
}

Player& Simulation::steering(std::unique_ptr<Player>& player, const std::function<void(Program&)>& fill,
                             LaunchMode mode) {
  follows_steps_ = false;
  if (player) return *player;
  Program program(device_);
  record([&](const Steering&) { fill(program); });
  player = make_player(std::move(program), mode);
  return *player;
}

void Simulation::play(const Program& program) {
  follows_steps_ = false;
  make_host_player(program)->play();
}

void Simulation::require_passable_bulk_axes() {
  constexpr double least_response = 1e-4;
  const MeanPressureGradient gradient = device_.read(recording_.gradient);
  for (int d = 0; d < dimensions_; ++d) {
    if (gradient.response[d][d] > least_response) continue;
    throw InputError(std::string("forcing.bulk_velocity: the bodies let no fluid through along ") +
                     axis_names.at(plan_.order[d]));
  }
}

std::ptrdiff_t Simulation::present_stretch() const {
  return std::ranges::upper_bound(timetable_, clock_.state.time, {}, &Stretch::end) - timetable_.begin();
}

void Simulation::upload_clock() {
  clock_.stretch = element_of(device_timetable_, present_stretch());
  device_.copy(recording_.clock, &clock_, sizeof clock_);
}

void Simulation::plan_step() {
  clock_.stretch = timetable_.empty() ? nullptr : &timetable_[present_stretch()];
  clock_.plan();
}

void Simulation::settle_clock() {
  clock_.status = clock_.judge();
  plan_step();
  upload_clock();
}

bool Simulation::stores_pressure() const {
  return std::ranges::count(recording_.state.fields, pressure_state_name, &StateRegistry::Field::name) > 0;
}

std::vector<double> Simulation::numbers(const std::string& name) const {
  const std::vector<StateRegistry::Numbers>& all = recording_.state.numbers;
  const auto& entry = all.at(std::ranges::find(all, name, &StateRegistry::Numbers::name) - all.begin());
  std::vector<double> values(entry.count);
  device_.copy(values.data(), entry.values, values.size() * sizeof(double));
  if (!entry.is_vector) return values;
  std::vector<double> stored = values;
  for (int d = 0; d < 3; ++d) stored[plan_.order[d]] = values[d];
  return stored;
}

void Simulation::start(const Snapshot* stored) {
  if (stored != nullptr) upload_fields(*stored);
  plan_step();
  clock_.dt = std::min(clock_.dt, clock_.rules.end > 0 ? clock_.rules.end : never);
  upload_clock();
  play(recording_.start);
  take_start("an initial field or the acceleration is not finite everywhere in the domain");
}

void Simulation::take_start(const char* fault) {
  clock_ = device_.read(recording_.clock);
  clock_.state.cfl_rate = from_max_norm(clock_.max_cfl_rate);
  clock_.state.cfl_rate_growth = from_max_norm(device_.read(recording_.cfl_rate_growth));
  clock_.state.rate_of_change = from_max_norm(clock_.max_change);
  if (!std::isfinite(clock_.state.cfl_rate + clock_.state.cfl_rate_growth + clock_.state.rate_of_change))
    throw InputError(fault);
  // The steps before say nothing of this state.
  clock_.state.longest_dt = 0;
  clock_.state.last_dt = std::min(clock_.state.last_dt, 1 / clock_.state.cfl_rate);
  settle_clock();
}

void Simulation::restart() {
  for (const StateRegistry::Field& field : recording_.state.fields) {
    if (!plan_.starts_with_pressure && (field.name == pressure_state_name || field.name == held_pressure_state_name))
      device_.zero(field.values - origin_bytes(), field_bytes());
  }
  device_.zero(recording_.cfl_rate_growth, sizeof(MaxNorm));
  clock_.max_cfl_rate = clock_.max_change = 0;
  upload_clock();
  steering(restart_, [&](Program& p) { recording_.model->record_restart(p, recording_.cfl_rate_growth); }).play();
  take_start("the velocity or its acceleration is not finite everywhere in the domain");
}

void Simulation::follow_inputs() {
  clock_.rules.steady_from = std::max(plan_.rules.steady_from, recording_.inputs.last_change());
}

void Simulation::set_input(int index, double value) {
  recording_.inputs.set(index, value, clock_.state.time);
  follow_inputs();
  if (status() == Status::steady) clock_.status = clock_.judge();
}

std::array<double, 2> Simulation::measure_rates() {
  std::array<MaxNorm, 2> rates{};
  if (device_rates_ == nullptr) device_rates_ = device_.allocate<MaxNorm>(rates.size());
  device_.zero(device_rates_, sizeof rates);
  steering(rates_, [&](Program& p) { recording_.model->record_rates(p, device_rates_); }).play();
  device_.copy(rates.data(), device_rates_, sizeof rates);
  return {from_max_norm(rates[0]), from_max_norm(rates[1])};
}

void Simulation::lend_fields() { lent_rates_ = measure_rates(); }

void Simulation::take_fields_back(bool have_changed) {
  device_.wait_for_all();
  upload_clock();
  steering(revisit_, [&](Program& p) { recording_.model->record_revisit(p); }).play();
  const std::array<double, 2> rates = measure_rates();
  clock_ = device_.read(recording_.clock);
  ClockState& state = clock_.state;
  if (rates[0] != lent_rates_[0]) state.cfl_rate = rates[0];
  if (rates[1] != lent_rates_[1]) state.cfl_rate_growth = std::max(rates[1], state.cfl_rate_growth);
  if (have_changed || rates != lent_rates_) state.rate_of_change = std::max(state.rate_of_change, clock_.rules.steady);
  if (!std::isfinite(rates[0] + rates[1])) state.cfl_rate = rates[0] + rates[1];
  settle_clock();
  if (!std::isfinite(state.cfl_rate) && std::isfinite(lent_rates_[0] + lent_rates_[1]))
    throw InputError("the velocity or the force that was written is not finite everywhere in the domain");
}

void Simulation::upload_fields(const Snapshot& snapshot) {
  follows_steps_ = false;
  auto field = snapshot.fields.begin();
  for (const StateRegistry::Field& entry : recording_.state.fields)
    device_.copy(entry.values - origin_bytes(), (field++)->values.origin - origin_bytes(), field_bytes());
}

void Simulation::restore(const Snapshot& snapshot) {
  if (status() == Status::diverged) device_.scrub();
  upload_fields(snapshot);
  auto stored = snapshot.numbers.begin();
  for (const StateRegistry::Numbers& entry : recording_.state.numbers) {
    std::vector<double> values = stored->values;
    for (int d = 0; entry.is_vector && d < 3; ++d) values[d] = stored->values[plan_.order[d]];
    device_.copy(entry.values, values.data(), values.size() * sizeof(double));
    ++stored;
  }
  if (!snapshot.averages.empty()) device_.copy(recording_.averages, snapshot.averages.data(), average_bytes());
  recording_.inputs.reload();
  follow_inputs();
  static_cast<ClockProgress&>(clock_) = {};
  clock_.launch = {never, never, no_step};
  clock_.state = snapshot.clock;
  settle_clock();
  play(recording_.resume);
  clock_ = device_.read(recording_.clock);
  settle_clock();
}

std::vector<History> Simulation::advance(LaunchLimits launch) {
  const std::int64_t rows_apart = std::min<std::int64_t>(clock_.rules.history_every, 1 << 20);
  launch.pause_step = std::min(launch.pause_step, clock_.state.step + (HistoryTable::capacity - 1) * rows_apart);
  launch.target_time = std::min(launch.target_time, clock_.rules.end);
  clock_.launch = launch;
  if (mail_ && follows_steps_ && launch.pause_step == clock_.state.step + 1) return take_lone_step();
  upload_clock();
  constexpr int few_steps = 2;
  if (expects_short_launches_ && launch.pause_step - clock_.state.step <= few_steps) {
    steering(short_loop_, [&](Program& p) { recording_.model->record_short_loop(p); }, mode_).play();
  } else {
    loop_->play();
  }
  follows_steps_ = true;
  clock_ = device_.read(recording_.clock);
  return recording_.history.download(clock_.rows);
}

void Simulation::expect_short_launches() {
  expects_short_launches_ = true;
  if (!plan_.setup.output.averages)
    mail_ = device_.allocate_mapped(sizeof(Clock) + recording_.history.width() * sizeof(double));
}

std::vector<History> Simulation::take_lone_step() {
  const StepMail mail{reinterpret_cast<Clock*>(mail_.get()), reinterpret_cast<double*>(mail_.get() + sizeof(Clock))};
  const bool has_row = (clock_.state.step + 1) % clock_.rules.history_every == 0;
  Player& player = steering(
      lone_steps_[has_row ? 1 : 0], [&](Program& p) { recording_.model->record_lone_step(p, mail, has_row); }, mode_);
  clock_.stretch = element_of(device_timetable_, present_stretch());
  *mail.clock = clock_;
  player.play();
  device_.wait();
  follows_steps_ = true;
  clock_ = *mail.clock;
  if (!has_row) return {};
  return {recording_.history.row_at(mail.row)};
}

std::vector<double> Simulation::spectrum(std::size_t index) {
  const SpectrumProgram& recorded = recording_.spectra[index];
  play(recorded.program);
  std::vector<double> sums(std::size_t{1} * dimensions_ * recorded.shells);
  device_.copy(sums.data(), recorded.sums, sums.size() * sizeof(double));
  std::vector<double> energies(recorded.shells);
  for (std::size_t i = 0; i < sums.size(); ++i) energies[i % energies.size()] += recorded.scale * sums[i];
  return energies;
}

History Simulation::measure() {
  clock_.rows = 0;
  upload_clock();
  play(recording_.row);
  return recording_.history.download(1).front();
}

Snapshot Simulation::allocate_snapshot() const {
  Snapshot snapshot;
  snapshot.memory = device_.allocate_staging(snapshot_bytes());
  HostField field{.origin = snapshot.memory.get() + origin_bytes(), .single = element_bytes_ == sizeof(float)};
  for (int d = 0; d < dimensions_; ++d) field.stride[plan_.order[d]] = recording_.layout.stride(d);
  std::map<std::string, HostField> by_name;
  for (const StateRegistry::Field& entry : recording_.state.fields) {
    snapshot.fields.push_back({entry.name, field, entry.face_axis, entry.missing});
    by_name[entry.name] = field;
    field.origin += field_bytes();
  }
  for (const StateRegistry::Numbers& entry : recording_.state.numbers)
    snapshot.numbers.push_back({entry.name, std::vector<double>(entry.count), entry.missing});

  for (int c = 0; c < dimensions_; ++c) snapshot.velocity[c] = by_name.at(component_names[c]);
  snapshot.pressure = stores_pressure() ? by_name.at(pressure_state_name) : field;
  snapshot.levels = plan_.levels;
  for (std::size_t i = 0; i < plan_.problem().scalars.size(); ++i)
    snapshot.scalars.emplace_back(by_name.at(scalar_state_name(i))).level = plan_.levels.scalars[i].level;
  snapshot.solid = plan_.solid;
  snapshot.walls = plan_.walls;
  snapshot.own = Renumbering{plan_.order, recording_.layout}.own(dimensions_);
  if (const auto& averages = plan_.setup.output.averages)
    snapshot.average_block = averages->summed(snapshot.own, dimensions_);
  if (device_.traits().gpu) std::memset(snapshot.memory.get(), 0, snapshot_bytes());  // an upload takes the ghosts too
  return snapshot;
}

/// Two cells to either side, and their neighbours for the gradients.
void Simulation::download_layers(const HostField& to, const std::byte* from, const Slice& slice) {
  const Layout& layout = recording_.layout;
  const int axis = static_cast<int>(std::ranges::find(plan_.order, slice.axis) - plan_.order.begin());
  const int cell = plan_.problem().grid.axes[slice.axis].cell_at(slice.position);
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
  if (what.with_pressure) play(recording_.pressure);
  const auto download = [&](const HostField& to, const std::byte* from) {
    if (what.slices.empty() || recording_.layout.is_divided())
      return device_.copy(to.origin - origin_bytes(), from - origin_bytes(), field_bytes());
    for (const Slice& slice : what.slices) download_layers(to, from, slice);
  };
  auto field = snapshot.fields.begin();
  for (const StateRegistry::Field& entry : recording_.state.fields) download((field++)->values, entry.values);
  for (Snapshot::Numbers& entry : snapshot.numbers) entry.values = numbers(entry.name);
  if (!stores_pressure() && what.with_pressure) download(snapshot.pressure, recording_.pressure_field);
  snapshot.mean_pressure = device_.read(recording_.mean_pressure);
  snapshot.hold_averages(what.with_averages && plan_.setup.output.averages
                             ? average_record::arrays(dimensions_, static_cast<int>(snapshot.scalars.size()))
                             : 0);
  if (!snapshot.averages.empty()) device_.copy(snapshot.averages.data(), recording_.averages, average_bytes());
  snapshot.clock = clock_.state;
  snapshot.inputs = recording_.inputs.values_at(clock_.state.time);
}

}  // namespace millrace
