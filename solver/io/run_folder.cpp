#include "solver/io/run_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <fstream>
#include <map>
#include <numeric>
#include <ranges>

#include "solver/bodies/solid.hpp"
#include "solver/error.hpp"
#include "solver/io/surface_file.hpp"
#include "solver/io/xdmf.hpp"

namespace millrace {
namespace {

constexpr std::string_view case_header = "# Written by Millrace: the case as run, with overrides and defaults.\n";
constexpr auto own_files = std::to_array({"final.h5", "final.xdmf", "summary.json", "fields.xdmf", "history.csv",
                                          "diverged.h5", "diverged.xdmf", "case.yaml"});

std::string frame_link(std::size_t number) { return fmt::format("fields/{:06}.h5", number); }

/// The files in a folder whose names are a number followed by `suffix`.
std::map<std::int64_t, fs::path> numbered_files(const fs::path& folder, const std::string& suffix = ".h5") {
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

void remove_numbered(const fs::path& folder, std::int64_t from) {
  for (const auto& [number, file] : numbered_files(folder)) {
    if (number >= from) fs::remove(file);
  }
  for (const auto& entry : numbered_files(folder, std::string(".h5") + temporary_suffix)) fs::remove(entry.second);
}

std::string history_header(const Case& setup) {
  return fmt::format("{}\n", fmt::join(history_columns(setup.problem), ","));
}

/// The whole rows before `step`, and the row of `step` itself if it is a regular one.
std::string history_until(const fs::path& path, std::int64_t step, const Case& setup) {
  const std::int64_t every = setup.output.history_every;
  std::string text = history_header(setup);
  std::ifstream stream(path);
  for (std::string line; std::getline(stream, line) && !stream.eof();) {
    std::int64_t row = -1;
    std::from_chars(line.data(), line.data() + line.size(), row);
    if (row >= 0 && (row < step || (row == step && step % every == 0))) text += line + "\n";
  }
  return text;
}

void write_own_index(fs::path frame) {
  const std::string element = xdmf_element(FrameFile(frame), frame.filename().string());
  write_text(frame.replace_extension(".xdmf"), xdmf_document(element));
}

}  // namespace

RunFolder::RunFolder(const Case& setup) : setup_(setup) {
  make_directories(path());
  lock_ = open(path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ >= 0 && flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock_);
    throw InputError(fmt::format("another run is writing to {}", path().string()));
  }
}

RunFolder::~RunFolder() {
  if (lock_ >= 0) close(lock_);
}

std::optional<Checkpoint> RunFolder::latest_checkpoint(const Notice& notice) const {
  std::optional<Checkpoint> latest;
  bool damaged = false;
  const auto consider = [&](const fs::path& file) {
    try {
      Checkpoint checkpoint = open_checkpoint(file);
      if (!latest || checkpoint.clock.step > latest->clock.step) latest = std::move(checkpoint);
    } catch (const InputError& error) {
      notice(fmt::format("warning: skipping a checkpoint: {}", error.what()));
      damaged = true;
    }
  };
  if (fs::exists(final_path())) consider(final_path());
  const auto files = numbered_files(path() / "checkpoints");
  for (auto file = files.rbegin(); file != files.rend(); ++file) {
    if (!latest || file->first > latest->clock.step) consider(file->second);
  }
  if (damaged && !latest) {
    throw InputError(fmt::format("no checkpoint in {} can be read; add --overwrite to start again", path().string()));
  }
  return latest;
}

void RunFolder::start_afresh() {
  const fs::path case_file = path() / "case.yaml";
  if (!fs::exists(case_file) || !read_text(case_file).starts_with(case_header)) {
    for (const char* name : {"case.yaml", "history.csv", "summary.json", "fields.xdmf"}) {
      if (!fs::exists(path() / name)) continue;
      throw InputError(
          fmt::format("{} was not written by Millrace and would be replaced; move it, or choose another --output",
                      (path() / name).string()));
    }
  }
  fs::remove(final_path());
  remove_numbered(path() / "checkpoints", 0);
  remove_numbered(path() / "fields", 0);
  remove_surfaces();
  for (const char* name : own_files) fs::remove(path() / name);
  begin_writing();
  write_text(history_path(), history_header(setup_));
}

void RunFolder::rewind_to(const Checkpoint& checkpoint) {
  begin_writing();
  const fs::path history = history_path();
  write_text(history, history_until(history, checkpoint.clock.step, setup_));
  for (const double time : checkpoint.frame_times) index_frame(time);
  update_index(true);
  remove_numbered(path() / "fields", static_cast<std::int64_t>(frame_times_.size()));
  remove_numbered(path() / "checkpoints", checkpoint.clock.step + 1);
}

void RunFolder::begin_writing() const {
  for (const char* name : {"summary.json", "diverged.h5", "diverged.xdmf"}) fs::remove(path() / name);
  for (const char* name : own_files) fs::remove(path() / (std::string(name) + temporary_suffix));
  write_text(path() / "case.yaml", std::string(case_header) + setup_.yaml);
}

/// Ours come in pairs, of which the index names the other.
void RunFolder::remove_surfaces() const {
  std::error_code absent;
  std::vector<fs::path> indices;
  for (const fs::directory_entry& entry : fs::directory_iterator(path() / "bodies", absent)) {
    const fs::path& file = entry.path();
    if (file.extension() == ".xdmf" &&
        read_text(file).find(fmt::format(">{}.h5:/cells<", file.stem().string())) != std::string::npos)
      indices.push_back(file);
  }
  for (fs::path& index : indices) {
    fs::remove(index);
    fs::remove(index.replace_extension(".h5"));
  }
}

void RunFolder::add_surfaces(const Solid& solid) const {
  make_directories(path() / "bodies");
  for (std::size_t body = 0; body < solid.bodies.size(); ++body) {
    const Mesh& surface = solid.bodies[body].surface();
    if (!surface.triangles.empty())
      write_surface(path() / "bodies" / solid.problem.bodies[body].name, surface, solid.mask.dimensions());
  }
}

void RunFolder::add_rows(const std::vector<History>& rows) const {
  const Problem& problem = setup_.problem;
  std::string text;
  for (const History& row : rows) {
    text += fmt::format("{},{},{},{},{},{},{},{},{}", row.step, row.time, row.dt, row.kinetic_energy, row.dissipation,
                        row.max_velocity, row.max_divergence, row.rate_of_change,
                        row.bodies.empty() ? 0 : row.bodies[body_record::iterations]);
    for (std::size_t body = 0; body < problem.bodies.size(); ++body) {
      const double* loads = &row.bodies[body_record::loads + load_count * body];
      for (const LoadColumn& column : load_columns(problem.bodies[body], problem.grid.dimensions(), problem.density)) {
        text += fmt::format(",{}", std::inner_product(column.weights.begin(), column.weights.end(), loads, 0.0));
      }
    }
    for (const double flux : row.fluxes) text += fmt::format(",{}", flux);
    text += '\n';
  }
  append_text(history_path(), text);
}

void RunFolder::add_frame(const Snapshot& snapshot) {
  make_directories(path() / "fields");

  write_frame(path() / frame_link(frame_times_.size()), setup_, snapshot, setup_.output.frames);
  index_frame(snapshot.clock.time);
}

void RunFolder::index_frame(double time) {
  const std::string link = frame_link(frame_times_.size());
  frame_times_.push_back(time);
  index_stale_ = true;
  try {
    index_elements_ += xdmf_element(FrameFile(path() / link), link);
  } catch (const InputError&) {
    return;  // a frame that was deleted or damaged keeps its number, and stays out of the index
  }
}

void RunFolder::update_index(bool force) {
  constexpr int rest_per_unit_of_work = 20;
  const auto start = std::chrono::steady_clock::now();
  if (!index_stale_ || (!force && start < next_index_update_)) return;
  write_text(index_path(), xdmf_document(index_elements_));
  index_stale_ = false;
  next_index_update_ = start + rest_per_unit_of_work * (std::chrono::steady_clock::now() - start);
}

/// A checkpoint vouches for the rows and frames before it.
void RunFolder::secure_history() {
  update_index(true);
  sync_to_disk(history_path());
}

void RunFolder::add_checkpoint(const Snapshot& snapshot) {
  const fs::path folder = path() / "checkpoints";
  secure_history();
  make_directories(folder);
  write_checkpoint(folder / fmt::format("{:09}.h5", snapshot.clock.step), setup_, snapshot, frame_times_);
  auto files = numbered_files(folder);
  for (; std::ssize(files) > setup_.output.checkpoints.keep; files.erase(files.begin()))
    fs::remove(files.begin()->second);
}

void RunFolder::write_final(const Snapshot& snapshot) {
  secure_history();
  write_checkpoint(final_path(), setup_, snapshot, frame_times_);
  write_own_index(final_path());
}

void RunFolder::write_diverged(const Snapshot& snapshot) const {
  write_frame(path() / "diverged.h5", setup_, snapshot, checkpoint_content(setup_));
  write_own_index(path() / "diverged.h5");
}

}  // namespace millrace
