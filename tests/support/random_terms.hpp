#pragma once

#include "tests/support/cases.hpp"

namespace millrace::test {

/// Settings that give a case from random_case() a seeded mix of forces, a bulk velocity, scalars, a subgrid model,
/// probes and averages. Each seed has at least one term.
Settings random_terms(unsigned seed, const Problem& problem, bool with_subgrid_model = true);

/// An inflow patch and an outflow patch, on walls at the ends of x.
Settings random_patches(unsigned seed, const Problem& problem);

}  // namespace millrace::test
