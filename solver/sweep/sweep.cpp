#include "solver/sweep/sweep.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "solver/error.hpp"
#include "solver/io/run_folder.hpp"
#include "solver/io/stored_start.hpp"
#include "solver/run/memory.hpp"
#include "solver/run/stability.hpp"
#include "solver/runtime/cores.hpp"
#include "solver/runtime/host_memory.hpp"
#include "solver/sweep/dataset.hpp"
#include "solver/sweep/sweep_table.hpp"

namespace millrace {
namespace {

class Sweep {
 public:
  Sweep(const Members& members, const SweepOptions& options)
      : members_(members), options_(options), ranks_(*options.run.machine.ranks), next_(ranks_.rank), table_(members) {}

  SweepResult run() {
    request_ = for_rank(options_.run.machine, ranks_);
    request_.ranks = &single_rank();
    request_.is_shared = true;
    cores_ = request_.threads > 0 ? request_.threads : offered_threads();
    Machine first = open_machine(request_, members_.load(0));
    if (ranks_.is_first()) std::ranges::for_each(first.notes, options_.run.notice);
    is_on_gpu_ = first.device->traits().gpu;
    request_.kind = is_on_gpu_ ? DeviceKind::gpu : DeviceKind::cpu;

    validate(*first.device);
    if (ranks_.is_first() && !members_.remarks().empty())
      options_.run.notice(fmt::format("these columns of the table are no keys, and are taken for remarks: {}",
                                      fmt::join(members_.remarks(), ", ")));
    std::optional<FolderLock> lock;
    if (ranks_.is_first()) {
      table_.require_own_or_absent();
      lock.emplace(members_.directory());
      if (options_.run.overwrite) discard_runs();
      table_.write();
    }
    ranks_.any(false);  // until the folder is ready

    result_.places = count_places(*first.device);
    request_.threads = std::max(1, cores_ / result_.places);
    if (ranks_.is_first()) {
      options_.run.notice(fmt::format("{} members, {} at a time on {}{}", members_.size(), result_.places,
                                      is_on_gpu_ ? first.description() : "the CPU",
                                      ranks_.count > 1 ? fmt::format(" of each of {} ranks", ranks_.count) : ""));
    }
    options_.run.progress({});
    run_members();
    if (!failure_) gather_results();
    if (ranks_.is_first()) table_.write();
    if (failure_) std::rethrow_exception(failure_);
    if (ranks_.is_first() && result_.ended() == members_.size()) {
      const std::string warning = write_datasets(members_, std::move(frames_), options_.links_dataset);
      if (!warning.empty()) options_.run.notice(warning);
    }
    ranks_.any(false);  // in case that has failed
    return result_;
  }

 private:
  /// The first rank reads the others' rows from their folders.
  void gather_results() {
    if (ranks_.count == 1) return;
    const auto add_up = [&](auto& count) {
      count = static_cast<std::remove_reference_t<decltype(count)>>(ranks_.total(static_cast<double>(count)));
    };
    for (std::size_t* count : {&result_.finished, &result_.skipped, &result_.diverged, &result_.failed}) add_up(*count);
    add_up(result_.steps_taken);
    for (std::size_t member = 0; ranks_.is_first() && member < members_.size(); ++member) {
      const fs::path folder = members_.directory() / Members::name(member);
      if (member % ranks_.count != 0 && fs::exists(folder / "summary.json"))
        table_.set(member, SweepTable::read_results(folder));
    }
  }

  void check_member(std::size_t member, const Device& device) {
    const Case setup = members_.load(member);
    require_writers(setup, options_.run);
    require_room_for_bodies(setup);
    const MemoryNeed need = count_memory(Plan(setup, {.threads = 1}), is_on_gpu_);
    require_room(setup, need, device);
    require_supported_size(setup);
    const fs::path stored = setup.output.directory / "case.yaml";
    if (options_.run.overwrite || !fs::exists(stored)) {
      check_stored_start(setup.problem);
    } else {
      require_no_conflict(setup, conflicting_keys(setup, load_case(stored)));
      require_no_conflict(setup, members_.relabelled_keys(member, stored));
    }
    const std::scoped_lock lock(mutex_);
    for (const Input& input : all_inputs(setup)) inputs_.emplace(input.file, input.key);
    largest_ = {std::max(largest_.arrays, need.arrays), std::max(largest_.staging, need.staging), ""};
  }

  void validate(const Device& device) {
    constexpr std::size_t most_reported = 10;
    std::map<std::size_t, std::string> faults;
    const auto check = [&](std::size_t member) {
      try {
        check_member(member, device);
      } catch (const InputError& error) {
        const std::scoped_lock lock(mutex_);
        faults[member] = fmt::format("{}: {}", members_.describe(member), error.what());
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        failure_ = std::current_exception();
      }
    };
    check(0);  // its size says how many may be laid out at once
    const double each = largest_.arrays + largest_.staging;
    const auto threads =
        static_cast<int>(std::clamp<double>(static_cast<double>(available_host_bytes()) / (each + 1), 1, cores_));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (std::size_t member = 1; member < members_.size(); ++member) check(member);

    if (failure_) std::rethrow_exception(failure_);
    if (faults.empty()) return;
    std::vector<std::string> lines;
    for (auto fault = faults.begin(); fault != faults.end() && lines.size() < most_reported; ++fault)
      lines.push_back(fault->second);
    throw InputError(fmt::format("{}\nno member was run, since {} of {} cannot be", fmt::join(lines, "\n"),
                                 faults.size(), members_.size()));
  }

  /// All at once, so that an interrupted sweep cannot take an old member for a finished one.
  void discard_runs() const {
    Case setup = members_.load(0);
    const auto for_folders = [&](const auto& body) {
      for (std::size_t member = 0;; ++member) {
        setup.output.directory = members_.directory() / Members::name(member);
        if (!fs::exists(setup.output.directory) && member >= members_.size()) return;
        if (fs::exists(setup.output.directory)) body(RunFolder(setup, {}));
      }
    };
    std::vector<Input> inputs;
    for (const auto& [file, key] : inputs_) {
      if (fs::weakly_canonical(file).string().starts_with(fs::weakly_canonical(members_.directory()).string()))
        inputs.push_back({key, file});
    }
    for_folders([&](const RunFolder& run) { run.require_not_held(inputs); });
    remove_datasets(members_.directory());
    for_folders([&](RunFolder&& run) {
      run.discard();
      std::error_code kept;
      for (const char* folder : {"fields", "checkpoints", "slices", "bodies", ""})
        fs::remove(setup.output.directory / folder, kept);
    });
  }

  int count_places(const Device& device) const {
    constexpr double usable = 0.8;
    constexpr double handles = 80e6;  // of cuBLAS and of a graph, and the rounding of allocations
    const double on_host = largest_.staging + (is_on_gpu_ ? 0 : largest_.arrays);
    double most = options_.places > 0 ? options_.places : is_on_gpu_ ? gpu_queues : cores_;
    most = std::min({most, static_cast<double>(divide_up<std::size_t>(members_.size(), ranks_.count)),
                     usable * static_cast<double>(available_host_bytes()) / (on_host * ranks_.local_count)});
    if (is_on_gpu_)
      most = std::min(most, usable * static_cast<double>(device.available_bytes()) / (largest_.arrays + handles));
    return std::max(1, static_cast<int>(most));
  }

  void run_members() {
    constexpr double table_interval = 10;
    const Stopwatch running;
    std::vector<Machine> machines(result_.places);  // closing one waits for the whole GPU, so they outlive the threads
    {
      std::vector<std::jthread> threads;
      threads.reserve(machines.size());
      busy_ = result_.places;
      for (Machine& machine : machines) threads.emplace_back([&] { work(machine); });

      Stopwatch since_table;
      std::unique_lock lock(mutex_);
      for (bool goes_on = true; goes_on;) {
        changed_.wait_for(lock, std::chrono::milliseconds(20), [&] { return busy_ == 0 && ranks_.count == 1; });
        if (failure_ && busy_ == 0) break;
        std::array<double, 3> state{stop_ || (options_.run.stop != nullptr && *options_.run.stop) ? 1.0 : 0.0,
                                    static_cast<double>(busy_), static_cast<double>(result_.ended())};
        lock.unlock();
        ranks_.sum(state);
        lock.lock();
        if (state[0] > 0) stop_ = true;
        goes_on = state[1] > 0;
        if (!ranks_.is_first()) continue;
        options_.progress(static_cast<std::size_t>(state[2]));
        if (since_table.seconds() < table_interval) continue;
        since_table = {};
        try {
          table_.write();
        } catch (const MachineError&) {
          continue;  // the members meet the same disk, and the last write reports it
        }
      }
    }
    result_.running_seconds = running.seconds();
    for (const Machine& machine : machines)
      result_.instantiations += machine.device ? machine.device->kept.instantiations : 0;
  }

  void work(Machine& machine) {
    try {
      for (std::size_t member = 0; !stop_ && (member = next_.fetch_add(ranks_.count)) < members_.size();)
        run_member(member, machine);
    } catch (...) {
      stop_ = true;
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    --busy_;
    changed_.notify_all();
  }

  void run_member(std::size_t member, Machine& machine) {
    Case setup = members_.load(member);
    setup.time.max_wall -= wall_.seconds();
    if (setup.time.max_wall <= 0 && !fs::exists(setup.output.directory / "final.h5")) return;
    if (!machine.device || !is_on_gpu_) machine = open_machine(request_, setup);

    RunResult result;
    SweepTable::Results results{{"status", "failed"}};
    try {
      result = run_case(setup, {.stop = &stop_,
                                .notice = [&](const std::string& text) { warn(member, text); },
                                .write_vtk = options_.run.write_vtk,
                                .borrowed_machine = &machine});
      results = SweepTable::read_results(setup.output.directory);
    } catch (const InputError& error) {
      result = {.explanation = error.what()};
    }

    MemberFrames frames(setup.output.directory);
    const std::scoped_lock lock(mutex_);
    frames_.emplace(member, std::move(frames));
    table_.set(member, results);
    result_.steps_taken += result.steps_taken;
    if (!result.explanation.empty()) {
      options_.run.notice(fmt::format("error: {}: {}", members_.describe(member), result.explanation));
      ++(result.status == Status::diverged ? result_.diverged : result_.failed);
    } else if (result.status != Status::stopped) {
      ++(result.was_finished ? result_.skipped : result_.finished);
    }
  }

  /// Members tend to have the same warnings.
  void warn(std::size_t member, const std::string& text) {
    constexpr std::size_t most_warnings = 10;
    const std::scoped_lock lock(mutex_);
    if (!text.starts_with(warning_prefix) || warnings_.size() > most_warnings || !warnings_.insert(text).second) return;
    options_.run.notice(
        warnings_.size() > most_warnings
            ? "warning: there are more; `millrace check` shows those of any member's case.yaml"
            : fmt::format("{}{}: {}", warning_prefix, members_.describe(member), text.substr(warning_prefix.size())));
  }

  const Members& members_;
  const SweepOptions& options_;
  const Ranks& ranks_;
  const Stopwatch wall_;
  MachineRequest request_;
  int cores_ = 1;
  bool is_on_gpu_ = false;
  std::atomic<std::size_t> next_;
  std::atomic<bool> stop_ = false;

  std::mutex mutex_;  ///< guards all below it
  std::condition_variable changed_;
  int busy_ = 0;
  MemoryNeed largest_;
  std::map<fs::path, std::string> inputs_;  ///< of all members, with their keys
  std::map<std::size_t, MemberFrames> frames_;
  SweepTable table_;
  SweepResult result_;
  std::set<std::string> warnings_;
  std::exception_ptr failure_;
};

}  // namespace

SweepResult run_sweep(const Members& members, const SweepOptions& options) { return Sweep(members, options).run(); }

}  // namespace millrace
