// Runs a case into its folder: starts it, resumes it, or finds it finished.
#pragma once

#include <atomic>
#include <chrono>

#include "kernels/clock.hpp"
#include "solver/run/machine.hpp"

namespace millrace {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct RunOptions {
  MachineRequest machine;
  bool overwrite = false;
  std::int64_t step_budget = 0;             ///< steps in one launch; 0 aims at a fifth of a second
  const std::atomic<bool>* stop = nullptr;  ///< once set, the run writes a checkpoint and returns
  std::function<void(const std::string&)> notice = [](const std::string&) {};
  /// Called before the first step and after each launch.
  std::function<void(const ClockState&)> progress = [](const ClockState&) {};
};

struct RunResult {
  Status status = Status::running;
  ClockState clock{};
  bool was_finished = false;  ///< nothing was left to do, and nothing was touched
  std::string explanation;    ///< of a divergence
  std::string step_name;
  std::int64_t steps_taken = 0;  ///< this and the times count this invocation only
  double setup_seconds = 0;
  double stepping_seconds = 0;
  double wall_seconds = 0;
  std::size_t peak_bytes = 0;
  std::int64_t unconverged_solves = 0;  ///< since the run's start
};

const char* status_name(Status status);

RunResult run_case(const Case& setup, const RunOptions& options);

}  // namespace millrace
