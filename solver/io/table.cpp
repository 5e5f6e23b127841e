#include "solver/io/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <sstream>

#include "solver/case/spelling.hpp"
#include "solver/error.hpp"

namespace millrace {
namespace {

std::string trimmed(const std::string& text) {
  constexpr const char* padding = " \t\r\"";
  const std::size_t first = text.find_first_not_of(padding);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(padding) + 1 - first);
}

std::vector<std::string> split(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream stream(line);
  for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(trimmed(cell));
  return cells;
}

std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

int Table::find(const std::string& name) const {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

std::vector<double> Table::column(const std::string& name) const {
  const int index = find(name);
  if (index < 0) throw InputError(fmt::format("there is no column '{}'", name));
  std::vector<double> values(rows.size());
  std::ranges::transform(rows, values.begin(), [&](const std::vector<double>& row) { return row[index]; });
  return values;
}

Table read_table(const fs::path& path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string text = read_text(path);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  Table table;
  std::size_t columns = 0;
  std::istringstream stream(text);
  int number = 0;
  const auto fail = [&](const std::string& cause) {
    throw InputError(fmt::format("{}:{}: {}", path.string(), number, cause));
  };
  for (std::string line; std::getline(stream, line);) {
    ++number;
    line = trimmed(line);
    if (line.empty() || line[0] == '#') continue;
    const std::vector<std::string> cells = split(line);
    if (columns == 0 && std::ranges::none_of(cells, [](const auto& cell) { return to_number(cell).has_value(); })) {
      for (const std::string& cell : cells) {
        const std::string name = cell.find('.') == std::string::npos ? lower_case(cell) : cell;
        if (table.find(name) >= 0) fail(fmt::format("the column '{}' appears twice", cell));
        table.names.push_back(name);
      }
      columns = cells.size();
      continue;
    }
    if (columns == 0) columns = cells.size();
    if (cells.size() != columns)
      fail(fmt::format("expected {} comma-separated values, found {}", columns, cells.size()));
    std::vector<double>& row = table.rows.emplace_back();
    table.lines.push_back(number);
    for (const std::string& cell : cells) {
      const std::optional<double> value = to_number(cell);
      if (!value) fail(fmt::format("'{}' is not a number", cell));
      row.push_back(value.value_or(0));
    }
  }
  if (table.rows.empty()) throw InputError(path.string() + " has no rows of numbers");
  return table;
}

}  // namespace millrace
