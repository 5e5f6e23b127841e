// Times a case's steps through the same recording and player as a run, without its files.
#pragma once

#include "solver/bench/rows.hpp"
#include "solver/run/machine.hpp"
#include "solver/sweep/sweep.hpp"

namespace millrace {

struct StepTiming {
  double seconds = 0;  ///< of one step: the median over several launches
  std::string step_name;
  double stored_bytes = 0;  ///< per cell
  double moved_bytes = 0;   ///< per cell and step, counted from the kernels' arrays

  // A case with bodies runs to its end, and `seconds` is the mean.
  std::int64_t steps = 0;
  double mean_iterations = 0;  ///< of the history's pressure_iterations
  double most_iterations = 0;
};

/// Throws InputError if the case stops before it has been timed. Of several `ranks`, it times the second alone.
StepTiming time_steps(const Case& setup, const Machine& machine, int ranks = 1);

struct SweepTiming {
  SweepResult result;
  double seconds;  ///< from the validation to the last file
};

/// A real sweep, into a scratch folder, with that many `places`.
SweepTiming time_sweep(const SweepRow& row, Overrides overrides, const MachineRequest& request, int places);

/// Bytes read plus bytes written per second, in a copy too large for any cache.
double measure_copy_speed(Device& device);

}  // namespace millrace
