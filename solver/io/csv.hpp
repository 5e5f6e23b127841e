// The lines, cells and numbers of a CSV file. Every table that Millrace reads or writes goes through these.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace millrace {

constexpr std::string_view csv_separators = ";\t|, ";  // a later one may occur inside the cells of an earlier one

std::string_view trimmed(std::string_view text, std::string_view padding = " \t\f");

struct CsvLine {
  int number;
  std::string_view text;

  bool is_comment() const;
};

/// Those that hold anything.
std::vector<CsvLine> csv_lines(std::string_view text);

/// What a separator does not split, besides text in double quotes.
enum class Enclosing : std::uint8_t { nothing_else, yaml };  ///< `yaml`: brackets and single quotes

/// Trimmed, and with their quotes. A blank as the separator stands for tabs too.
std::vector<std::string> split_cells(std::string_view line, char separator = ',',
                                     Enclosing enclosing = Enclosing::nothing_else);

/// The same, less the empty cells at the end, and all of them where blanks align the columns.
std::vector<std::string> filled_cells(std::string_view line, char separator, Enclosing enclosing);

/// With a decimal point or comma, and any of C's and Fortran's exponents.
std::optional<double> to_number(std::string text);
inline bool is_number(const std::string& cell) { return to_number(cell).has_value(); }

/// In quotes where CSV needs them, and after an apostrophe where a spreadsheet would take it for a formula.
std::string csv_cell(std::string text);

}  // namespace millrace
