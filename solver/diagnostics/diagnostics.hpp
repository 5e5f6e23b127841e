// Records what only watches the flow: probes, the walls' shear, the mean pressure and the averages.
#pragma once

#include "kernels/diagnostics/probes.hpp"
#include "solver/step/flow.hpp"

namespace millrace {

template <class T, int Dim>
class Diagnostics {
 public:
  /// `pressure` will hold the one to report whenever it is needed. A launch may collect this many history `rows`.
  Diagnostics(Device& device, const Plan& plan, const OutputSettings& output, const Flow<T, Dim>& flow,
              const T* pressure, int rows);

  /// These two fill their columns of the row that the clock is about to count.
  void measure_stresses(Program& program, const Clock* clock) const;
  void measure_probes(Program& program) const;
  bool stresses_fill_ghosts() const { return shear_count_ > 0; }
  void find_mean_pressure(Program& program) const;
  /// Takes a sample for the averages if one is due, between the two halves of `with_pressure`.
  void average(Program& program,
               const std::function<void(Program&, const std::function<void()>&)>& with_pressure) const;

  Columns probe_columns{};
  Columns stress_columns{};
  double* mean_pressure;
  double* averages = nullptr;
  std::size_t average_count = 0;

 private:
  void accumulate(Program& program, const AverageSettings& settings) const;

  const Flow<T, Dim>& flow_;
  const OutputSettings& output_;
  Renumbering to_solver_;
  const T* pressure_;
  const ProbeColumn* probes_;
  const ProbeTerm<T>* terms_;
  const std::array<double, Dim - 1>* shear_weights_ = nullptr;
  std::array<int, MeasureShear<T, Dim>::slots> shear_columns_;
  Int3 gradient_columns_{-1, -1, -1};
  int shear_count_ = 0;
};

}  // namespace millrace
