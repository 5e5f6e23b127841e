// Records the monitors.
#pragma once

#include "kernels/diagnostics/monitors.hpp"
#include "solver/step/context.hpp"

namespace millrace {

template <class T, int Dim>
class Monitors {
 public:
  /// Throws InputError if one holds no fluid.
  explicit Monitors(const Context<T, Dim>& context);

  void measure(Program& program, const HistoryColumns& row, const RowPressure<T>& pressure) const;

 private:
  struct Job {
    std::string name;
    Block range;
    bool is_plain;
    MonitorJob<T> functor;
  };

  std::vector<Job> jobs_;
};

}  // namespace millrace
