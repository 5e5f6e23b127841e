// The variants of a case that a sweep runs.
#pragma once

#include "solver/case/case.hpp"

namespace millrace {

class Members {
 public:
  /// Each of `varied` is KEY=a,b,c or KEY=1..9. All their combinations follow each row of the `table`, unless that is
  /// empty. `file` names the text of the case. Throws InputError.
  Members(std::string text, std::filesystem::path file, Overrides overrides, const std::vector<std::string>& varied,
          const std::filesystem::path& table);

  std::size_t size() const { return size_; }
  const std::filesystem::path& directory() const { return directory_; }
  const std::vector<std::string>& keys() const { return keys_; }
  /// The names of the table's other columns.
  const std::vector<std::string>& remarks() const { return remarks_; }
  /// One for each key.
  std::vector<std::string> values(std::size_t member) const;

  /// Of its folder.
  static std::string name(std::size_t member);
  /// Such as "member 000003 (parameters.Re=40)".
  std::string describe(std::size_t member) const;
  /// Throws InputError.
  Case load(std::size_t member) const;
  /// The keys in which the run that wrote this case.yaml differs from the member, but for a later end.
  std::vector<std::string> relabelled_keys(std::size_t member, const std::filesystem::path& stored_case) const;

 private:
  /// Keys that vary together: those of the table, or a single one.
  using Rows = std::vector<std::vector<std::string>>;

  void add(const std::vector<std::string>& keys, Rows rows);
  Overrides overrides_for(std::size_t member) const;

  std::string text_;
  std::filesystem::path file_;
  Overrides overrides_;
  std::vector<std::string> keys_;
  std::vector<std::string> remarks_;
  std::vector<Rows> factors_;
  std::size_t size_ = 1;
  std::filesystem::path directory_;
};

}  // namespace millrace
