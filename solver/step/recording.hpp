// Everything that a run does on its device, recorded once.
#pragma once

#include "kernels/diagnostics/energy.hpp"
#include "kernels/diagnostics/probes.hpp"
#include "solver/geometry/body_geometry.hpp"
#include "solver/runtime/program.hpp"

namespace millrace {

struct Recording {
  /// A launch must end before it has collected more history rows than this.
  static constexpr int row_capacity = 4096;

  explicit Recording(Device& device)
      : setup(device), start(device), resume(device), loop(device), row(device), pressure(device) {}

  Program setup;     ///< first, once
  Program start;     ///< the initial state
  Program resume;    ///< completes a velocity that was read from a checkpoint
  Program loop;      ///< steps until the clock's launch ends
  Program row;       ///< one history row, outside the loop
  Program pressure;  ///< the pressure to report

  std::string step_name;
  int words_per_step = 0;  ///< array entries read and written, per cell
  Layout layout{};
  Components<std::byte> velocity{};
  std::byte* pressure_field = nullptr;
  Clock* clock = nullptr;
  HistoryRow* rows = nullptr;
  MaxNorm* acceleration = nullptr;
  double* body_record = nullptr;         ///< of the present state; see kernels/diagnostics/energy.hpp
  const double* body_records = nullptr;  ///< one for each row
  int body_record_width = 0;
  std::vector<std::byte*> scalars;
  const double* flux_rows = nullptr;  ///< `flux_count` for each row
  int flux_count = 0;
  Columns probe_columns{};
  Columns stress_columns{};
  const double* mean_pressure = nullptr;
  bool holds_second_pressure = false;  ///< besides the one to report
  std::byte* held_pressure = nullptr;
  MeanPressureGradient* gradient = nullptr;
  double* averages = nullptr;  ///< see kernels/diagnostics/averages.hpp
  std::size_t average_count = 0;
};

/// Entry d of `order` is the case's axis that the recording calls d. `solid` is null without bodies.
Recording record_run(Device& device, const Case& setup, Int3 order, const BodyGeometry* solid);

}  // namespace millrace
