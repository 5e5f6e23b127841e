#include "solver/io/history_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <deque>
#include <fstream>
#include <map>
#include <sstream>
#include <utility>

#include "solver/error.hpp"
#include "solver/io/table.hpp"

namespace millrace {
namespace {

/// The step comes first, and is written in full.
std::string row_text(const std::vector<double>& values) {
  return fmt::format("{:.0f},{}", values[0], fmt::join(values.begin() + 1, values.end(), ","));
}

/// The file as Millrace writes it. One that a spreadsheet has saved in another form is read whole.
std::unique_ptr<std::istream> open_history(const fs::path& path) {
  auto file = std::make_unique<std::ifstream>(path);
  std::string header;
  if (!std::getline(*file, header)) return file;
  file->seekg(0);
  if (header.starts_with("step,") && header.find_first_of("\r\"; ") == std::string::npos) return file;
  try {
    const Table table = read_table(path);
    if (table.find("step") != 0 || table.find("time") < 0) throw InputError("its first column is not `step`");
    std::string text = fmt::format("step,{}\n", fmt::join(table.names.begin() + 1, table.names.end(), ","));
    for (const std::string& fault : table.faults) {
      if (!fault.empty()) throw InputError(fault);
    }
    for (const std::vector<double>& row : table.rows) text += row_text(row) + "\n";
    return std::make_unique<std::istringstream>(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} has been changed, and is left as it is ({}); restore it, or move it away",
                                 path.string(), error.what()));
  }
}

}  // namespace

void HistoryFile::require_readable() const { open_history(path_); }

void HistoryFile::start_afresh() { write_text(path_, fmt::format("{}\n", fmt::join(history_columns(setup_), ","))); }

void HistoryFile::rewind_to(std::int64_t step) {
  constexpr std::size_t piece_bytes = 1 << 20;
  const auto opened = open_history(path_);
  std::istream& stream = *opened;
  std::string line;
  std::getline(stream, line);
  const std::vector<std::string> stored = line.empty() ? std::vector<std::string>() : split_cells(line);
  std::vector<std::string> columns = history_columns(setup_);
  for (const std::string& name : stored) {
    if (std::ranges::count(columns, name) > 0) continue;
    columns.push_back(name);
    ++retired_columns_;
  }
  const auto rearranged = [&](const std::string& row) {
    const std::vector<std::string> cells = split_cells(row);
    std::vector<std::string> result;
    for (const std::string& name : columns) {
      const std::size_t place = std::ranges::find(stored, name) - stored.begin();
      result.push_back(place < cells.size() ? cells[place] : "nan");
    }
    return fmt::format("{}", fmt::join(result, ","));
  };
  const std::int64_t last = step % setup_.output.history_every == 0 ? step : step - 1;
  write_atomically(path_, true, [&](const fs::path& temporary) {
    fs::remove(temporary);
    std::string text = fmt::format("{}\n", fmt::join(columns, ","));
    while (std::getline(stream, line) && (!stream.eof() || split_cells(line).size() == stored.size())) {
      std::int64_t row = -1;
      std::from_chars(line.data(), line.data() + line.size(), row);
      if (row >= 0 && row <= last) text += (columns == stored ? line : rearranged(line)) + "\n";
      if (text.size() > piece_bytes) append_text(temporary, std::exchange(text, {}));
    }
    append_text(temporary, text);
  });
}

void HistoryFile::add(const std::vector<History>& rows) const {
  std::string text;
  for (const History& row : rows) {
    text += row_text(row.values);
    for (std::size_t i = 0; i < retired_columns_; ++i) text += ",nan";
    text += '\n';
  }
  append_text(path_, text);
}

std::vector<std::string> history_header(const fs::path& path) {
  std::string line;
  if (!std::getline(*open_history(path), line)) throw InputError("cannot read " + path.string());
  return split_cells(line);
}

std::vector<std::vector<double>> read_history(const fs::path& path, const std::vector<std::string>& names,
                                              std::size_t most_rows) {
  const auto opened = open_history(path);
  std::istream& stream = *opened;
  std::string line;
  std::getline(stream, line);
  std::map<std::string, std::size_t> places;
  for (const std::string& name : split_cells(line)) places.emplace(name, places.size());
  std::vector<std::size_t> wanted;
  for (const std::string& name : names) {
    if (!places.contains(name)) throw InputError(fmt::format("{} has no column '{}'", path.string(), name));
    wanted.push_back(places[name]);
  }
  std::vector<std::deque<double>> tails(names.size());
  while (std::getline(stream, line) && !stream.eof()) {
    const std::vector<std::string> cells = split_cells(line);
    for (std::size_t i = 0; i < wanted.size() && cells.size() == places.size(); ++i) {
      tails[i].push_back(to_number(cells[wanted[i]]).value_or(std::nan("")));
      if (tails[i].size() > most_rows) tails[i].pop_front();
    }
  }
  std::vector<std::vector<double>> columns;
  columns.reserve(tails.size());
  for (std::deque<double>& tail : tails) {
    columns.emplace_back(tail.begin(), tail.end());
    tail = {};
  }
  return columns;
}

}  // namespace millrace
