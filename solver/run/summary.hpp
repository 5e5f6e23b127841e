#pragma once

#include "solver/run/run.hpp"

namespace millrace {

/// The text of summary.json.
std::string summary_json(const Case& setup, const Machine& machine, const RunResult& result,
                         const std::filesystem::path& history);

/// Those of a summary.json; none if it is missing or damaged.
std::vector<std::string> stored_warnings(const std::filesystem::path& summary);

}  // namespace millrace
