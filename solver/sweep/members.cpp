#include "solver/sweep/members.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "solver/case/pattern.hpp"
#include "solver/case/spelling.hpp"
#include "solver/error.hpp"
#include "solver/io/inputs.hpp"
#include "solver/io/table.hpp"

namespace millrace {
namespace {

constexpr std::size_t most_members = 1000000;  // their folders have six digits

[[noreturn]] void refuse_size() { throw InputError(fmt::format("a sweep may have at most {} members", most_members)); }

std::vector<std::vector<std::string>> listed_values(const std::string& option, std::string_view list) {
  constexpr std::size_t longest_range = 40;
  constexpr auto whole_range = R"(([-+]?\d{1,15}) *\.\. *([-+]?\d{1,15}))";
  constexpr auto any_range = R"([-+\d.e ]*\d *\.\. *[-+\d][-+\d.e ]*)";
  std::vector<std::vector<std::string>> rows;
  for (const std::string& value : split_cells(list, ',', Enclosing::yaml)) {
    if (value.empty()) throw InputError("--vary " + option + ": a value is empty");
    if (value.size() > longest_range || !match_groups(value, any_range)) {
      rows.push_back({value});
      continue;
    }
    const auto ends = match_groups(value, whole_range);
    if (!ends || std::stoll(ends->front()) > std::stoll(ends->back())) {
      throw InputError("--vary " + option + ": a range runs upwards between two whole numbers, as in 1..10");
    }
    for (long long next = std::stoll(ends->front()), last = std::stoll(ends->back()); next <= last; ++next) {
      if (rows.size() == most_members) refuse_size();
      rows.push_back({std::to_string(next)});
    }
  }
  return rows;
}

/// Removes the columns whose names are no keys, and returns those names. One with a dot is taken for a mistyped key.
std::vector<std::string> take_remarks(TextTable& table) {
  std::vector<std::string> remarks;
  const auto is_remark = [](const std::string& name) {
    return !is_case_key(name) && !match_groups(name, R"(\w+(\.\w+)+)");
  };
  if (std::ranges::all_of(table.names, is_remark)) return {};  // the case's reader names the first
  for (auto column = std::ssize(table.names); column-- > 0;) {
    if (!is_remark(table.names[column])) continue;
    remarks.insert(remarks.begin(), table.names[column]);
    table.names.erase(table.names.begin() + column);
    for (std::vector<std::string>& row : table.rows) row.erase(row.begin() + column);
  }
  return remarks;
}

}  // namespace

Members::Members(std::string text, fs::path file, Overrides overrides, const std::vector<std::string>& varied,
                 const fs::path& table)
    : text_(std::move(text)), file_(std::move(file)), overrides_(std::move(overrides)) {
  if (!table.empty()) {
    TextTable given = read_text_table(table);
    remarks_ = take_remarks(given);
    for (std::size_t row = 0; row < given.rows.size(); ++row) {
      const auto empty = static_cast<std::size_t>(std::ranges::find(given.rows[row], "") - given.rows[row].begin());
      if (empty < given.names.size())
        throw InputError(fmt::format("{}:{}: {} has no value", table.string(), given.lines[row], given.names[empty]));
    }
    add(given.names, std::move(given.rows));
  }
  for (const std::string& option : varied) {
    const std::size_t equals = option.find('=');
    if (equals == 0 || equals == std::string::npos) throw InputError("--vary " + option + ": expected KEY=a,b,c");
    add({option.substr(0, equals)}, listed_values(option, std::string_view(option).substr(equals + 1)));
  }
  if (keys_.empty()) throw InputError("say what to vary: --vary or --table");

  try {
    directory_ = parse_case(text_, file_, overrides_for(0)).output.directory;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", describe(0), error.what()));
  }
  require_no_input(directory_ / "sweep.csv", {{"--table", table}}, "this sweep");
}

std::vector<std::string> Members::relabelled_keys(std::size_t member, const fs::path& stored_case) const {
  const Case stored = load_case(stored_case);
  const std::vector<std::string> own = values(member);
  std::vector<std::string> keys;
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    const Case labelled = load_case(stored_case, {{keys_[i] + "=" + own[i]}});
    const bool goes_on = labelled.time.end > stored.time.end || labelled.time.max_steps > stored.time.max_steps;
    // A sweep may move with its files.
    const bool has_moved = std::ranges::any_of(flow_inputs(stored), [&](const Input& input) {
      return lower_case(input.key) == lower_case(keys_[i]) && input.file.filename() == fs::path(own[i]).filename();
    });
    if (labelled.yaml != stored.yaml && !goes_on && !has_moved) keys.push_back(keys_[i]);
  }
  return keys;
}

void Members::add(const std::vector<std::string>& keys, Rows rows) {
  for (const std::string& key : keys) {
    if (std::ranges::count(keys_, key) > 0) throw InputError(key + " is varied twice");
    if (lower_case(key) == "output.directory")
      throw InputError("output.directory cannot vary: members live in numbered folders");
    keys_.push_back(key);
  }
  size_ *= rows.size();
  if (size_ > most_members) refuse_size();
  factors_.push_back(std::move(rows));
}

std::vector<std::string> Members::values(std::size_t member) const {
  std::vector<std::string> result;
  std::size_t later = size_;
  for (const Rows& rows : factors_) {
    later /= rows.size();
    std::ranges::copy(rows[member / later % rows.size()], std::back_inserter(result));
  }
  return result;
}

Overrides Members::overrides_for(std::size_t member) const {
  Overrides overrides = overrides_;
  const std::vector<std::string> own = values(member);
  for (std::size_t i = 0; i < own.size(); ++i) overrides.assignments.push_back(keys_[i] + "=" + own[i]);
  return overrides;
}

std::string Members::name(std::size_t member) { return fmt::format("{:06}", member); }

std::string Members::describe(std::size_t member) const {
  const Overrides all = overrides_for(member);
  return fmt::format("member {} ({})", name(member),
                     fmt::join(all.assignments.end() - std::ssize(keys_), all.assignments.end(), ", "));
}

Case Members::load(std::size_t member) const {
  Overrides overrides = overrides_for(member);
  overrides.output_directory = directory_ / name(member);
  return parse_case(text_, file_, overrides);
}

}  // namespace millrace
