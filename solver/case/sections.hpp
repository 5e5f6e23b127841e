// The readers of a case's sections.
#pragma once

#include "solver/case/case.hpp"
#include "solver/case/entry.hpp"

namespace millrace {

/// Leaves the grid short of axes if some had mistakes.
Grid read_domain(const Entry& domain);

VectorExpression read_vector(const Entry& entry, int dimensions);

/// Needs the problem's density. Returns whether every face was read.
bool read_boundaries(const Entry& boundaries, int dimensions, Problem& problem);

/// Fails on boundary values that are not finite, or that force fluid into a box with no way out.
void check_boundary_values(const Entry& boundaries, const Problem& problem, double end);

OutputSettings read_output(const Entry& output, const std::string& name, const Overrides& overrides);

std::vector<Check> read_checks(const Entry& checks, const std::filesystem::path& folder);

template <std::size_t N>
std::vector<std::string> to_strings(const std::array<const char*, N>& names, std::size_t count = N) {
  return {names.begin(), names.begin() + count};
}

inline Precision read_precision(const Entry& entry) {
  return static_cast<Precision>(entry.choice({"double", "single"}));
}

constexpr std::int64_t most_steps = std::int64_t{1} << 53;

}  // namespace millrace
