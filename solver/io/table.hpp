// Numbers in CSV files: points, reference values, and the history.
#pragma once

#include <vector>

#include "solver/io/files.hpp"

namespace millrace {

struct Table {
  std::vector<std::string> names;  ///< in lower case, but for a body's columns; empty if the file has no header
  std::vector<std::vector<double>> rows;
  std::vector<int> lines;  ///< where each row stands in the file

  /// The column's index, or -1.
  int find(const std::string& name) const;
  std::vector<double> column(const std::string& name) const;
};

/// Skips empty lines and `#` comments. Throws InputError with the line of a malformed row.
Table read_table(const fs::path& path);

}  // namespace millrace
