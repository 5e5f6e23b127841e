// history.csv
#pragma once

#include "solver/case/case.hpp"
#include "solver/io/files.hpp"
#include "solver/state/history.hpp"

namespace millrace {

class HistoryFile {
 public:
  HistoryFile(fs::path path, const Case& setup) : path_(std::move(path)), setup_(setup) {}

  const fs::path& path() const { return path_; }

  void start_afresh();
  /// Throws InputError if another program has saved it in a form that rewind_to() cannot keep.
  void require_readable() const;
  /// Keeps the whole rows before `step`, and the row of `step` itself if it is a regular one. A column that only the
  /// earlier or only the later rows have is `nan` in the others.
  void rewind_to(std::int64_t step);
  void add(const std::vector<History>& rows) const;

 private:
  fs::path path_;
  const Case& setup_;
  std::size_t retired_columns_ = 0;  ///< follow the case's own
};

std::vector<std::string> history_header(const fs::path& path);

/// The named columns of the last `most_rows` rows.
std::vector<std::vector<double>> read_history(const fs::path& path, const std::vector<std::string>& names,
                                              std::size_t most_rows = std::numeric_limits<std::size_t>::max());

}  // namespace millrace
