// Finds the pressure for a history row's openings and monitors.
#pragma once

#include "kernels/diagnostics/row_pressure.hpp"
#include "solver/step/context.hpp"

namespace millrace {

/// `impulse` is the last stage's phi, which saves the row a solve. If it is null, the reported pressure serves.
template <class T, int Dim>
RowPressure<T> find_row_pressure(Program& program, const Context<T, Dim>& context, const T* impulse);

}  // namespace millrace
