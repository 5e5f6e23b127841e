#include "solver/io/frame_series.hpp"

#include <fmt/format.h>

#include <charconv>

#include "solver/error.hpp"
#include "solver/io/xdmf.hpp"

namespace millrace {

std::map<std::int64_t, fs::path> numbered_files(const fs::path& folder, const std::string& suffix) {
  constexpr std::ptrdiff_t fewest_digits = 6;
  std::map<std::int64_t, fs::path> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    const std::string name = entry.path().filename().string();
    std::int64_t number = -1;
    const char* end = std::from_chars(name.data(), name.data() + name.size(), number).ptr;
    if (number >= 0 && end - name.data() >= fewest_digits && end == suffix) files[number] = entry.path();
  }
  return files;
}

void remove_numbered(const fs::path& folder, std::int64_t first) {
  for (const auto& [number, file] : numbered_files(folder)) {
    if (number >= first) fs::remove(file);
  }
  for (const auto& entry : numbered_files(folder, std::string(".h5") + temporary_suffix)) fs::remove(entry.second);
}

void write_own_index(fs::path frame) {
  const std::string element = xdmf_element(FrameFile(frame), frame.filename().string());
  write_text(frame.replace_extension(".xdmf"), xdmf_document(element));
}

std::string FrameSeries::link(std::size_t number) const {
  return fmt::format("{}/{:06}.h5", folder_.filename().string(), number);
}

void FrameSeries::rewind_to(const std::vector<double>& times) {
  for (const double time : times) index(time);
  if (times.empty()) fs::remove(index_path());
  update_index(true);
  fs::remove(index_path().string() + temporary_suffix);
  remove_numbered(folder_, std::ssize(times));
}

void FrameSeries::add(double time, const std::function<void(const fs::path&)>& write) {
  make_directories(folder_);
  write(folder_.parent_path() / link(times_.size()));
  index(time);
}

void FrameSeries::index(double time) {
  const std::string file = link(times_.size());
  times_.push_back(time);
  is_stale_ = true;
  try {
    elements_ += xdmf_element(FrameFile(folder_.parent_path() / file), file);
  } catch (const InputError&) {
    return;  // a frame that was deleted or damaged keeps its number, and stays out of the index
  }
}

void FrameSeries::update_index(bool force) {
  constexpr int rest_per_unit_of_work = 20;
  const auto start = std::chrono::steady_clock::now();
  if (!is_stale_ || (!force && start < next_update_)) return;
  make_directories(folder_.parent_path());
  write_text(index_path(), xdmf_document(elements_));
  is_stale_ = false;
  next_update_ = start + rest_per_unit_of_work * (std::chrono::steady_clock::now() - start);
}

}  // namespace millrace
