#include "solver/io/run_folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cerrno>
#include <ranges>

#include "solver/error.hpp"
#include "solver/geometry/body_geometry.hpp"
#include "solver/io/averages_file.hpp"
#include "solver/io/checksum.hpp"
#include "solver/io/frame.hpp"
#include "solver/io/spectrum_file.hpp"
#include "solver/io/surface_file.hpp"
#include "solver/io/surface_means.hpp"

namespace millrace {
namespace {

constexpr std::string_view case_header = "# Written by Millrace: the case as run, with overrides and defaults.\n";
constexpr auto own_files = std::to_array({"final.h5", "final.xdmf", "final.png", "diverged.png", "fields.pvd",
                                          "summary.json", "fields.xdmf", "fields.moving.xdmf", "history.csv",
                                          "diverged.h5", "diverged.xdmf", "averages.h5", "averages.xdmf", "case.yaml"});

/// Outside a run's own folder, only an HDF5 file can show that it is Millrace's.
void require_own_or_absent(const fs::path& file) {
  if (!fs::exists(file)) return;
  try {
    if (FrameFile(file).file().has_attribute("/", "case")) return;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): then it is foreign
  }
  refuse_to_replace(file);
}

std::string checkpoint_name(std::int64_t step) { return fmt::format("{:09}.h5", step); }

/// Only by their names, since a damaged one must not be opened.
std::map<std::int64_t, fs::path> own_checkpoints(const fs::path& folder) {
  auto files = numbered_files(folder / "checkpoints");
  std::erase_if(files, [](const auto& entry) { return entry.second.filename() != checkpoint_name(entry.first); });
  return files;
}

void remove_checkpoints(const fs::path& folder, std::int64_t first) {
  for (const auto& [step, file] : own_checkpoints(folder)) {
    if (step >= first) fs::remove(file);
  }
  for (const auto& entry : numbered_files(folder / "checkpoints", std::string(".h5") + temporary_suffix))
    fs::remove(entry.second);
}

/// Ours come in pairs, of which the index names the other.
bool is_own_surface(fs::path file) {
  try {
    return read_text(file.replace_extension(".xdmf")).find(fmt::format(">{}.h5:/cells<", file.stem().string())) !=
               std::string::npos &&
           (!fs::exists(file.replace_extension(".h5")) || Hdf5File(file, Hdf5File::Mode::read).has("/cells"));
  } catch (const InputError&) {
    return false;
  }
}

/// Whether a run could have written the file before its index.
bool is_bare_surface(const fs::path& file) {
  try {
    std::vector<std::string> members = Hdf5File(file, Hdf5File::Mode::read).members("/");
    if (file.stem().extension() == surface_means_suffix) std::erase(members, "fields");
    return members == std::vector<std::string>{"cells", "points"};
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

RunFolder::RunFolder(const Case& setup, FrameWriter write_vtk)
    : setup_(setup),
      write_vtk_(std::move(write_vtk)),
      lock_(path()),
      history_(path() / "history.csv", setup),
      frames_(path() / "fields") {}

std::optional<Checkpoint> RunFolder::latest_checkpoint(const Notice& notice) const {
  std::optional<Checkpoint> latest;
  bool damaged = false;
  const auto consider = [&](const fs::path& file) {
    try {
      Checkpoint checkpoint = open_checkpoint(file);
      if (!latest || checkpoint.clock.step > latest->clock.step) latest = std::move(checkpoint);
    } catch (const NewerFormatError&) {
      throw;
    } catch (const InputError& error) {
      notice(fmt::format("warning: skipping a checkpoint: {}", error.what()));
      damaged = true;
    }
  };
  if (fs::exists(final_path())) consider(final_path());
  const auto files = own_checkpoints(path());
  for (auto file = files.rbegin(); file != files.rend(); ++file) {
    if (!latest || file->first > latest->clock.step) consider(file->second);
  }
  if (damaged && !latest) {
    throw InputError(fmt::format("no checkpoint in {} can be read; add --overwrite to start again", path().string()));
  }
  return latest;
}

bool RunFolder::has_own_case() const {
  return fs::is_regular_file(path() / "case.yaml") && read_text(path() / "case.yaml").starts_with(case_header);
}

std::optional<std::string> RunFolder::stored_case() const {
  return has_own_case() ? std::optional(read_text(path() / "case.yaml").substr(case_header.size())) : std::nullopt;
}

std::vector<fs::path> RunFolder::slice_folders() const {
  std::error_code absent;
  std::vector<fs::path> folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(path() / "slices", absent)) {
    if (has_own_case() && !frames_in(entry.path()).empty()) folders.push_back(entry.path());
  }
  return folders;
}

void RunFolder::require_not_held(const std::vector<Input>& inputs) const {
  if (inputs.empty()) return;
  const auto require = [&](const fs::path& file) { require_no_input(file, inputs, "this run"); };
  for (const char* name : own_files) require(path() / name);
  require(path() / "profile.csv");
  for (const auto& entry : own_checkpoints(path())) require(entry.second);
  std::ranges::for_each(frames_in(path() / "fields"), require);
  for (const fs::path& folder : slice_folders()) std::ranges::for_each(frames_in(folder), require);
}

void RunFolder::require_free_surfaces() const {
  std::vector<std::string> names;
  for (const Body& body : setup_.problem.bodies) {
    names.push_back(body.name);
    if (setup_.output.has_surface_means()) names.push_back(body.name + surface_means_suffix);
  }
  for (const std::string& name : names) {
    const fs::path data = path() / "bodies" / (name + ".h5");
    const fs::path index = fs::path(data).replace_extension(".xdmf");
    if (is_own_surface(data)) continue;
    if (fs::exists(data) && !is_bare_surface(data)) refuse_to_replace(data);
    if (fs::exists(index)) refuse_to_replace(index);
  }
}

void RunFolder::start_afresh() {
  require_not_held(all_inputs(setup_));
  require_free_surfaces();
  discard();
  begin_writing();
  history_.start_afresh();
  for (const Input& input : flow_inputs(setup_)) input_checksums_.push_back(checksum_of(input.file));
}

void RunFolder::discard() {
  if (!has_own_case()) {
    for (const char* name : own_files) require_own_or_absent(path() / name);
    for (const auto& entry : own_checkpoints(path())) require_own_or_absent(entry.second);
    if (const fs::path first = path() / "fields/000000.h5"; fs::exists(first)) require_own_or_absent(first);
    std::ranges::for_each(frames_in(path() / "fields"), require_own_or_absent);
  }

  fs::remove(final_path());
  remove_checkpoints(path(), 0);
  frames_.rewind_to({});
  remove_slices();
  if (has_own_case()) rewind_series(0);
  remove_surfaces();
  remove_averages();
  for (const char* name : own_files) fs::remove(path() / name);
}

void RunFolder::remove_averages() const {
  if (fs::exists(path() / "averages.h5")) fs::remove(path() / "profile.csv");
  for (const char* name : {"averages.xdmf", "averages.h5"}) fs::remove(path() / name);
}

void RunFolder::rewind_to(const Checkpoint& checkpoint) {
  require_free_surfaces();
  history_.require_readable();
  begin_writing();
  input_checksums_ = checkpoint.input_checksums;
  history_.rewind_to(checkpoint.clock.step);
  frames_.rewind_to(checkpoint.times.frames);
  auto slice_times = checkpoint.times.slices;
  for (const Slice& slice : setup_.output.slices) slice_times.try_emplace(slice.name);
  for (const auto& [name, times] : slice_times) slice_series(name).rewind_to(times);
  rewind_series(checkpoint.clock.time);
  remove_checkpoints(path(), checkpoint.clock.step + 1);
  try {
    const double step = Hdf5File(path() / "averages.h5", Hdf5File::Mode::read).number_attribute("/", "step");
    if (step > static_cast<double>(checkpoint.clock.step)) remove_averages();
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): then there are none of this run
  }
}

void RunFolder::rewind_series(double time) {
  rewind_spectra(path() / "spectra", time);
  clouds_.clear();
  std::error_code absent;
  for (const fs::path& folder : std::vector<fs::path>(fs::directory_iterator(path() / "particles", absent), {})) {
    if (fs::is_directory(folder)) clouds_.try_emplace(folder.filename().string(), folder, time);
  }
  fs::remove(path() / "particles", absent);  // unless it holds something
}

void RunFolder::add_spectrum(const std::string& name, double time, double shell_width,
                             std::span<const double> energies) const {
  millrace::add_spectrum(path() / "spectra" / (name + ".csv"), time, shell_width, energies);
}

void RunFolder::add_particles(const std::string& name, const ClockState& clock, std::span<const double> numbers) {
  clouds_.try_emplace(name, path() / "particles" / name, never).first->second.add(clock.time, clock.step, numbers);
}

FrameSeries& RunFolder::slice_series(const std::string& name) {
  return slices_.try_emplace(name, path() / "slices" / name).first->second;
}

void RunFolder::remove_slices() const {
  std::error_code ignored;
  for (const fs::path& folder : slice_folders()) {
    FrameSeries(folder).rewind_to({});
    fs::remove(folder, ignored);  // unless it holds something else
  }
}

void RunFolder::begin_writing() const {
  if (!has_own_case()) require_own_or_absent(path() / "case.yaml");
  if (setup_.output.averages && !fs::exists(path() / "averages.h5")) require_own_or_absent(path() / "profile.csv");
  for (const char* name : {"summary.json", "diverged.h5", "diverged.xdmf", "diverged.png"}) fs::remove(path() / name);
  for (const char* name : own_files) fs::remove(path() / (std::string(name) + temporary_suffix));
  for (const SharedKind kind : {SharedKind::frame, SharedKind::checkpoint, SharedKind::final_state})
    fs::remove(shared_path(path(), kind));
  write_text(path() / "case.yaml", std::string(case_header) + setup_.yaml);
}

void RunFolder::remove_surfaces() const {
  std::error_code absent;
  std::vector<fs::path> indices;
  for (const fs::directory_entry& entry : fs::directory_iterator(path() / "bodies", absent)) {
    const fs::path& file = entry.path();
    if (file.extension() == ".xdmf" && is_own_surface(file)) indices.push_back(file);
  }
  for (fs::path& index : indices) {
    fs::remove(index);
    fs::remove(index.replace_extension(".h5"));
  }
}

void RunFolder::add_surfaces(const BodyGeometry& solid) const {
  make_directories(path() / "bodies");
  for (std::size_t body = 0; body < solid.bodies.size(); ++body) {
    const Mesh& surface = solid.bodies[body].surface();
    if (!surface.triangles.empty())
      write_surface(path() / "bodies" / solid.problem.bodies[body].name, surface, solid.mask.dimensions());
  }
}

void RunFolder::add_to(FrameSeries& series, const Snapshot& snapshot, const FrameSettings& settings, const View& view,
                       const fs::path& begun) const {
  const bool is_vtk = settings.format == FrameFormat::vtk;
  series.add(snapshot.clock.time, is_vtk ? ".vtr" : ".h5", [&](const fs::path& file) {
    is_vtk ? write_vtk_(file, frame_content(setup_, snapshot, settings, view))
           : write_frame(file, setup_, snapshot, settings, view, begun);
  });
}

void RunFolder::add_frame(const Snapshot& snapshot) {
  add_to(frames_, snapshot, setup_.output.frames, View(setup_.problem.grid, setup_.output.frames.coarsen),
         shared_path(path(), SharedKind::frame));
}

void RunFolder::add_frame(const FrameContent& content) {
  const bool is_vtk = setup_.output.frames.format == FrameFormat::vtk;
  frames_.add(content.time, is_vtk ? ".vtr" : ".h5", [&](const fs::path& file) {
    constexpr std::size_t small = 1 << 18;
    if (is_vtk) return write_vtk_(file, content);
    if (!frame_pattern_.empty()) return write_hdf5_frame(file, content, frame_pattern_);
    write_hdf5_frame(file, content);
    if (fs::file_size(file) < small) frame_pattern_ = read_text(file);
  });
}

void RunFolder::add_slice(const Slice& slice, const Snapshot& snapshot) {
  add_to(slice_series(slice.name), snapshot, slice.frames, View(setup_.problem.grid, slice));
}

void RunFolder::update_indices(bool force) {
  frames_.update_index(force);
  for (auto& [name, series] : slices_) series.update_index(force);
}

/// A checkpoint vouches for the rows and frames before it.
void RunFolder::write_state(const fs::path& file, const Snapshot& snapshot, SharedKind kind) {
  update_indices(true);
  sync_to_disk(history_path());
  if (has_samples(snapshot)) {
    write_averages(path(), setup_, snapshot);
    write_own_index(path() / "averages.h5");
    write_surface_means(path() / "bodies", setup_, snapshot);
  }
  WrittenTimes times{frames_.times(), {}};
  for (const auto& [name, series] : slices_) times.slices[name] = series.times();
  write_checkpoint(file, setup_, snapshot, times, input_checksums_, shared_path(path(), kind));
}

void RunFolder::add_checkpoint(const Snapshot& snapshot) {
  const fs::path folder = path() / "checkpoints";
  make_directories(folder);
  write_state(folder / checkpoint_name(snapshot.clock.step), snapshot, SharedKind::checkpoint);
  auto files = own_checkpoints(path());
  for (; std::ssize(files) > setup_.output.checkpoints.keep; files.erase(files.begin()))
    fs::remove(files.begin()->second);
}

void RunFolder::write_final(const Snapshot& snapshot) {
  write_state(final_path(), snapshot, SharedKind::final_state);
  write_own_index(final_path());
}

void RunFolder::write_diverged(const Snapshot& snapshot) const {
  write_frame(path() / "diverged.h5", setup_, snapshot, checkpoint_content(setup_), View(setup_.problem.grid));
  write_own_index(path() / "diverged.h5");
}

}  // namespace millrace
