// What cannot be divided among ranks.
#pragma once

#include "solver/step/plan.hpp"

namespace millrace {

/// Throws InputError that names a term which runs on one rank only.
void require_terms_for_ranks(const Case& setup, int ranks);
/// Throws InputError if a rank would have too few cells.
void require_divisible(const Plan& plan, int ranks);

}  // namespace millrace
