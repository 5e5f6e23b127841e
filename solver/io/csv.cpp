#include "solver/io/csv.hpp"

#include <algorithm>
#include <charconv>

#include "solver/case/text.hpp"

namespace millrace {

std::string_view trimmed(std::string_view text, std::string_view padding) {
  const std::size_t first = text.find_first_not_of(padding);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(padding) + 1 - first);
}

bool CsvLine::is_comment() const {
  const std::string_view start = trimmed(text, " \t\"");
  const std::string_view word = start.substr(0, start.find_first_of(";\t|, \""));
  const bool is_spreadsheet_error =
      word == "#N/A" || word == "#NV" || (word.size() > 4 && (word.back() == '!' || word.back() == '?'));
  return (start.starts_with('#') && !is_spreadsheet_error) || start.starts_with('%') || start.starts_with("//");
}

std::vector<CsvLine> csv_lines(std::string_view text) {
  std::vector<CsvLine> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (!trimmed(line, ";\t|, \"\f").empty()) lines.push_back({number, line});
  }
  return lines;
}

std::vector<std::string> split_cells(std::string_view line, char separator, Enclosing enclosing) {
  std::vector<std::string> cells;
  std::size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (depth <= 0 && (c == separator || (separator == ' ' && c == '\t'))) {
      cells.emplace_back(trimmed(line.substr(start, at - start)));
      start = at + 1;
    } else if (c == '"') {
      quote = c;
    } else if (enclosing == Enclosing::yaml) {
      if (c == '\'' && (depth > 0 || trimmed(line.substr(start, at - start)).empty())) quote = c;
      depth += static_cast<int>(c == '(' || c == '[' || c == '{') - static_cast<int>(c == ')' || c == ']' || c == '}');
    }
  }
  cells.emplace_back(trimmed(line.substr(start)));
  return cells;
}

std::vector<std::string> filled_cells(std::string_view line, char separator, Enclosing enclosing) {
  std::vector<std::string> cells = split_cells(line, separator, enclosing);
  const auto is_empty = [&](const std::string& cell) {
    return trimmed(cell, enclosing == Enclosing::yaml ? "" : " \t\f\"'").empty();
  };
  if (separator == ' ') std::erase_if(cells, is_empty);
  while (!cells.empty() && is_empty(cells.back())) cells.pop_back();
  return cells;
}

std::optional<double> to_number(std::string text) {
  if (text.starts_with('+')) text.erase(0, 1);
  if (text.starts_with(',') || text.ends_with(',')) return std::nullopt;
  std::ranges::replace(text, ',', '.');
  std::ranges::replace_if(text, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::string csv_cell(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0 && !is_number(text)) text.insert(0, "'");
  return text.find_first_of(",\"\n") == std::string::npos ? text : '"' + replaced(text, "\"", "\"\"") + '"';
}

}  // namespace millrace
