// Everything that a run does on its device, recorded once.
#pragma once

#include "kernels/step/mail.hpp"
#include "kernels/terms/flow_rate.hpp"
#include "solver/diagnostics/device_frame.hpp"
#include "solver/diagnostics/spectrum_program.hpp"
#include "solver/state/history_table.hpp"
#include "solver/state/inputs.hpp"
#include "solver/state/registry.hpp"
#include "solver/step/plan.hpp"

namespace millrace {

/// What only a program that steers a simulation needs. The model records these when they are first asked for.
class Steering {
 public:
  virtual ~Steering() = default;

  virtual void record_short_loop(Program& program) const = 0;
  virtual void record_lone_step(Program& program, const StepMail& mail, bool has_row) const = 0;
  /// Completes a state whose fields have been written to.
  virtual void record_revisit(Program& program) const = 0;
  /// Projects that state's velocity, as a start does.
  virtual void record_restart(Program& program, MaxNorm* cfl_rate_growth) const = 0;
  /// See Momentum::note_rates().
  virtual void record_rates(Program& program, MaxNorm* rates) const = 0;
  /// Fills a frame, for which can_derive_on_device() must hold.
  virtual void record_frame(Program& program, const DeviceFrame& frame) const = 0;
};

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
  Program frame;     ///< fills `device_frame`

  std::vector<SpectrumProgram> spectra;

  StateRegistry state;
  HistoryTable history;
  InputCourses inputs;
  std::unique_ptr<const DeviceFrame> device_frame;  ///< null if the host derives the case's frames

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

  std::shared_ptr<const Steering> model;  ///< the terms and the solvers that the programs were recorded from
};

}  // namespace millrace
