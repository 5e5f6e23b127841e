#pragma once

#include "solver/case/problem.hpp"
#include "solver/runtime/program.hpp"
#include "solver/state/fields.hpp"

namespace millrace {

/// Adds the problem's noise to `predicted`, and overwrites `velocity`. The problem has the solver's `order` of axes.
template <class T, int Dim>
void add_noise(Program& program, const Problem& problem, Int3 order, const Fields<T>& fields);

}  // namespace millrace
