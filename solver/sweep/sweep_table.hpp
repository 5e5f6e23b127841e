// sweep.csv: a row for each member.
#pragma once

#include "solver/sweep/members.hpp"

namespace millrace {

class SweepTable {
 public:
  /// The results of a member, by the name of their column.
  using Results = std::vector<std::pair<std::string, std::string>>;

  /// Every member starts as `pending`.
  explicit SweepTable(const Members& members) : members_(members), rows_(members.size()) {}

  /// From the summary and the history in a run's folder.
  static Results read_results(const std::filesystem::path& folder);
  void set(std::size_t member, const Results& results);
  void write() const;

  /// Throws InputError if the folder has another's file of that name.
  void require_own_or_absent() const;

 private:
  struct Row {
    std::size_t layout = 0;
    std::string cells = "pending";
  };

  const Members& members_;
  std::vector<Row> rows_;
  std::vector<std::vector<std::string>> layouts_{{"status"}};  ///< the columns that rows have; few differ
};

}  // namespace millrace
