// The history's buffer on the device. Whoever fills a column binds it by its name.
#pragma once

#include <span>

#include "kernels/diagnostics/history.hpp"
#include "solver/runtime/device.hpp"
#include "solver/state/history.hpp"

namespace millrace {

class HistoryTable {
 public:
  /// A launch must end before it has collected more rows than this.
  static constexpr int capacity = 4096;

  HistoryTable(Device& device, std::vector<std::string> names);

  /// Returns the column's place in a row. Throws std::logic_error if the name is unknown, or bound already.
  int bind(const std::string& name);
  /// The same for a column of which each rank writes its own share.
  int bind_share(const std::string& name);
  /// The column is the sum of `values` on the device, each times its weight, as the row is measured.
  void bind_weighted(const std::string& name, const double* values, std::span<const double> weights);

  /// Throws std::logic_error, with their names, if some columns would never be filled.
  void require_all_bound() const;

  HistoryColumns next_row(const Clock* clock) const { return {rows_, width(), clock}; }
  const std::vector<WeightedColumn>& weighted_columns() const { return weighted_; }

  /// All ranks must call it.
  std::vector<History> download(int rows) const;
  /// A row that has reached the host.
  History row_at(const double* values) const { return {names_, {values, values + width()}}; }
  int width() const { return static_cast<int>(names_->size()); }

 private:
  Device& device_;
  std::shared_ptr<const std::vector<std::string>> names_;
  std::map<std::string, int> unbound_;
  std::vector<int> shared_;
  std::vector<WeightedColumn> weighted_;
  double* rows_;
};

}  // namespace millrace
