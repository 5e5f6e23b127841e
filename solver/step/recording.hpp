// Everything that a run does on its device, recorded once.
#pragma once

#include "kernels/terms/flow_rate.hpp"
#include "solver/runtime/program.hpp"
#include "solver/state/history_table.hpp"
#include "solver/state/registry.hpp"
#include "solver/step/plan.hpp"

namespace millrace {

struct Recording {
  /// The plan must outlive it.
  Recording(Device& device, const Plan& plan);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  Program prepare;   ///< first, once
  Program start;     ///< the initial state
  Program resume;    ///< completes a state that was read from a checkpoint
  Program loop;      ///< steps until the clock's launch ends
  Program row;       ///< one history row, outside the loop
  Program pressure;  ///< the pressure to report

  StateRegistry state;
  HistoryTable history;

  std::string step_name;
  std::string why_unfused;  ///< empty if the step is fused, or the device is no GPU
  int words_per_step = 0;   ///< array entries read and written, per cell

  Layout layout{};
  Clock* clock = nullptr;
  MaxNorm* cfl_rate_growth = nullptr;  ///< at the start
  std::byte* pressure_field = nullptr;
  const double* mean_pressure = nullptr;
  const MeanPressureGradient* gradient = nullptr;
  double* averages = nullptr;  ///< see kernels/diagnostics/averages.hpp
  std::size_t average_count = 0;

  std::shared_ptr<const void> model;  ///< the terms and the solvers that the programs were recorded from
};

}  // namespace millrace
