#include "solver/run/live_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/error.hpp"
#include "solver/geometry/report.hpp"
#include "solver/run/earlier_run.hpp"
#include "solver/run/memory.hpp"
#include "solver/run/rank_limits.hpp"
#include "solver/run/start.hpp"
#include "solver/run/summary.hpp"
#include "solver/runtime/host_memory.hpp"

namespace millrace {
namespace {

void advise_on_bodies(const Plan& plan, const RunOptions& options) {
  const Case& setup = plan.setup;
  const BodyGeometry& solid = *plan.solid;
  for (int body = 0; body < std::ssize(setup.problem.bodies); ++body)
    std::ranges::for_each(body_warnings(solid, body, report_body(setup, solid, body), plan.walls.get()),
                          options.notice);
  if (options.machine.ranks->count > 1 && plan.pressure.preconditioner == Preconditioner::multigrid)
    options.notice("warning: multigrid runs on one rank only, so the direct preconditioner takes its place");
}

/// At a steady state, or over the settled part of the run, or else over its last quarter.
void note_balances(const Plan& plan, const HistoryReader& history, RunResult& result, const RunOptions& options) {
  const bool is_steady = result.status == Status::steady;
  double from = (is_steady ? 1 : 0.75) * result.clock.time;
  if (result.watched && !is_steady) from = result.watched->from;
  result.balances = found_balances(plan, history, from);
  if (is_steady || result.status == Status::converged)
    std::ranges::for_each(balance_warnings(result.balances, is_steady ? 0.01 : 0.05), options.notice);
  if (result.status != Status::stopped && result.status != Status::running)
    std::ranges::for_each(fan_warnings(plan.problem(), history, from), options.notice);
}

HistoryLog stored_history(const RunFolder& folder, const std::vector<std::string>& names) {
  HistoryLog log{names, {}};
  const std::vector<std::string> stored = history_header(folder.history_path());
  const std::vector<std::vector<double>> columns = read_history(folder.history_path(), stored);
  for (std::size_t row = 0; row < columns.front().size(); ++row) {
    for (const std::string& name : names) {
      const std::size_t place = std::ranges::find(stored, name) - stored.begin();
      log.values.push_back(place < stored.size() ? columns[place][row] : std::nan(""));
    }
  }
  return log;
}

/// The keys in which a saved state does not fit.
std::vector<std::string> misfits(const Plan& plan, const Plan& saved) {
  std::vector<std::string> keys = conflicting_keys(plan.setup, saved.setup);
  if (!keys.empty()) return keys;
  if (plan.order != saved.order || plan.holds_pressure() != saved.holds_pressure() ||
      plan.pressure.method != saved.pressure.method)
    keys.emplace_back("its solver or its diffusion");
  if (plan.levels != saved.levels || (plan.solid && plan.solid->digest() != saved.solid->digest()))
    keys.emplace_back("a file that it was made from");
  if (plan.setup.output.averages != saved.setup.output.averages) keys.emplace_back("output.averages");
  return keys;
}

}  // namespace

LiveRun::LiveRun(Case setup, RunOptions options, std::shared_ptr<const Plan> plan)
    : setup_(std::move(setup)),
      options_(std::move(options)),
      pass_notice_(std::exchange(options_.notice, [this](const std::string& text) { notice(text); })),
      plan_(std::move(plan)),
      log_{history_columns(setup_), {}} {
  const Ranks& ranks = *options_.machine.ranks;
  if (options_.writes_files) {
    require_writers(setup_, options_);
    if (ranks.is_first()) folder_ = std::make_unique<RunFolder>(setup_, options_.write_vtk);
    checkpoint_ = find_checkpoint(setup_, options_, folder_.get());
  }
  if (plan_) return;
  require_terms_for_ranks(setup_, ranks.count);
  require_room_for_bodies(setup_, ranks.count);
  const Laying laying{for_rank(options_.machine, ranks).threads, options_.notice, &ranks};
  plan_ = std::make_shared<Plan>(checkpoint_ ? plan_resume(setup_, *checkpoint_, laying) : plan_start(setup_, laying));
  require_divisible(*plan_, ranks.count);
  look_at_checkpoint();
  if (plan_->solid && ranks.is_first() && !finished_) advise_on_bodies(*plan_, options_);
}

void LiveRun::notice(const std::string& text) {
  if (text.starts_with(warning_prefix)) {
    const std::string warning = text.substr(warning_prefix.size());
    if (std::ranges::count(warnings_, warning) > 0) return;
    warnings_.push_back(warning);
  }
  pass_notice_(text);
}

void LiveRun::look_at_checkpoint() {
  if (!checkpoint_) return;
  const Checkpoint& checkpoint = *checkpoint_;
  const Ranks& ranks = *options_.machine.ranks;
  if (plan_->solid && plan_->solid->digest() != checkpoint.solid_digest)
    require_no_conflict(setup_, {"the shape in a mesh file, outline or image"});
  if (folder_) warn_of_earlier_part(setup_, *folder_, checkpoint, options_.notice);
  RunResult stored{.status = plan_->status_of(checkpoint.clock), .clock = checkpoint.clock};
  if (ranks.any(folder_ && has_converged(setup_, *folder_, checkpoint))) stored.status = Status::converged;
  if (stored.status != Status::running) warn_of_other_steps(setup_, checkpoint, options_.notice);
  stored.was_finished = ranks.any(folder_ && stored.status != Status::running && ends_with(*folder_, checkpoint));
  stored.warnings = warnings_;
  if (stored.was_finished) finished_ = stored;
}

void LiveRun::start() {
  if (options_.borrowed_machine == nullptr) own_machine_ = open_machine(options_.machine, setup_);
  std::ranges::for_each(own_machine_.notes, options_.notice);
  Device& device = *machine().device;
  device.clear();
  require_room(*plan_, device);
  require_supported_size(setup_, options_.machine.ranks->count);
  if (finished_) {
    log_ = stored_history(*folder_, log_.names);
    folder_.reset();
    options_.writes_files = false;
  }
  stepper_ = std::make_unique<Stepper>(*plan_, options_, folder_.get(), machine(), wall_, [this](const History& row) {
    if (options_.is_steered) log_.add(row.values);
    is_logged_ = true;
  });
  stepper_->begin(checkpoint_);
  if (!options_.is_steered) return;
  if (checkpoint_ && folder_) log_ = stored_history(*folder_, log_.names);
  if (finished_) stepper_->take_history(std::cref(log_));
  if (stepper_->status() != Status::running) conclude();
}

void LiveRun::advance(Goal goal) {
  if (options_.is_steered && stepper_->status() != Status::running) return;
  concluded_.reset();
  stepper_->take_steps(goal);
  if (options_.is_steered && stepper_->status() != Status::running) conclude();
}

HistoryReader LiveRun::history_reader() const { return folder_ ? folder_->history_reader() : std::cref(log_); }

void LiveRun::complete(RunResult& result) {
  const Ranks& ranks = *options_.machine.ranks;
  if (ranks.is_first() && result.status != Status::diverged) note_balances(*plan_, history_reader(), result, options_);
  Device& device = *machine().device;
  const std::size_t allocated = device.allocated_bytes();
  if (!options_.is_steered) {
    stepper_.reset();
    device.clear();
  }
  const bool has_ended = result.status != Status::stopped && result.status != Status::running;
  if (folder_ && options_.draw && setup_.output.picture && has_ended)
    options_.draw(result.status == Status::diverged ? folder_->path() / "diverged.h5" : folder_->final_path(),
                  plan_->solid.get());
  const auto most = [&](std::size_t count) {
    return static_cast<std::size_t>(ranks.largest(static_cast<double>(count)));
  };
  result.peak_bytes = most(device.traits().gpu ? allocated : peak_resident_bytes());
  result.traffic.bytes = most(result.traffic.bytes);
  result.wall_seconds = wall_.seconds();
  result.warnings = warnings_;
}

RunResult LiveRun::conclude() {
  RunResult result = stepper_->finish();
  complete(result);
  if (folder_) write_text(folder_->summary_path(), summary_json(setup_, machine(), result, history_reader()));
  options_.machine.ranks->any(false);  // all wait, in case that has failed
  concluded_ = result;
  return result;
}

void LiveRun::close() {
  if (!folder_) return;
  if (!concluded_) conclude();
  stepper_->leave_folder();
  folder_.reset();
  options_.writes_files = false;
}

std::string LiveRun::summary() {
  if (concluded_) return summary_json(setup_, machine(), *concluded_, history_reader());
  RunResult result = stepper_->assess();
  if (result.status != Status::running) return summary_json(setup_, machine(), conclude(), history_reader());
  complete(result);
  return summary_json(setup_, machine(), result, history_reader());
}

void LiveRun::log_present_row() {
  if (!std::exchange(is_logged_, true) || log_.size() == 0 ||
      log_.last().front() != static_cast<double>(simulation().clock().step))
    log_.add(simulation().measure().values);
}

void LiveRun::set_input(int index, double value) {
  simulation().set_input(index, value);
  if (stepper_->status() == Status::running) concluded_.reset();
}

void LiveRun::note_edit(bool of_scalars) {
  if (of_scalars) stepper_->knows_bounds = false;
  is_logged_ = false;
  stepper_->note_edit();
  if (stepper_->status() == Status::running) concluded_.reset();
}

SavedRun LiveRun::save() {
  SavedRun saved{plan_, simulation().allocate_snapshot(), log_, is_logged_, stepper_->knows_bounds};
  simulation().capture(saved.state, {.slices = {}, .with_averages = true, .with_pressure = false});
  return saved;
}

void LiveRun::restore(const SavedRun& saved) {
  if (folder_)
    throw InputError("a simulation that writes files cannot go back; restore the snapshot into one without an output");
  if (const auto keys = saved.plan == plan_ ? std::vector<std::string>() : misfits(*plan_, *saved.plan); !keys.empty())
    throw InputError(fmt::format("the snapshot is of a case that differs in {}", fmt::join(keys, ", ")));
  is_logged_ = saved.is_logged;
  log_.values = saved.history.names == log_.names ? saved.history.values : std::vector<double>();
  stepper_->restore(saved.state);
  stepper_->take_history(std::cref(log_));
  stepper_->knows_bounds = saved.knows_bounds;
  concluded_.reset();
}

}  // namespace millrace
