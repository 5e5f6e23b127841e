// Records the columns that every history has.
#pragma once

#include "kernels/diagnostics/energy.hpp"
#include "solver/step/context.hpp"

namespace millrace {

template <class T, int Dim>
class Energy {
 public:
  /// Comes after all that bind weighted columns, since its kernel fills those too.
  explicit Energy(const Context<T, Dim>& context);

  /// Ends the row, and counts it on that clock.
  void measure(Program& program, Clock* clock) const;

 private:
  const Context<T, Dim>& context_;
  EnergyColumns columns_;
  const WeightedColumn* weighted_columns_;
};

}  // namespace millrace
