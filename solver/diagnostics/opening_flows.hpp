// Records the history's flow, mean pressure and total pressure of each opening.
#pragma once

#include "kernels/diagnostics/opening_point.hpp"
#include "kernels/diagnostics/row_pressure.hpp"
#include "solver/step/context.hpp"
#include "solver/step/lists.hpp"

namespace millrace {

template <class T, int Dim>
class OpeningFlows {
 public:
  explicit OpeningFlows(const Context<T, Dim>& context);

  bool is_empty() const { return openings_.empty(); }

  void measure(Program& program, const HistoryColumns& row, const RowPressure<T>& pressure, bool follows_step) const;

 private:
  struct Opening {
    DeviceList<OpeningPoint> points;
    bool is_pressure_face;
    int first_column;
  };

  const Context<T, Dim>& context_;
  std::vector<Opening> openings_;
};

}  // namespace millrace
