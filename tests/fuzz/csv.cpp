// A table that is accepted must be rectangular.
#include "solver/io/table.hpp"
#include "tests/fuzz/fuzz.hpp"

void millrace::fuzz(std::string_view bytes) {
  try {
    const TextTable text = parse_text_table(bytes, "fuzz.csv");
    for (const std::vector<std::string>& row : text.rows) require(row.size() == text.names.size());
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it may still be a table of numbers
  }
  const Table table = parse_table(bytes, "fuzz.csv");
  require(table.lines.size() == table.rows.size() &&
          (table.names.empty() || table.names.size() == table.faults.size()));
  for (const std::vector<double>& row : table.rows) require(row.size() == table.faults.size());
  require(table.column(0).size() == table.rows.size());
}
